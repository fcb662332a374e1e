//! Tells the code whether the build is unoptimised. There each inlined call keeps stack slots of its own, so a kernel
//! that is inlined whole would need a frame of several megabytes, which is more than a thread has.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised)");
    if std::env::var_os("OPT_LEVEL").is_some_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
