//! Writes the JavaScript and the type declarations for the compiled bindings: `macrolife-bindgen MODULE FOLDER`.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, module, folder] = &arguments[..] else { return Err("give a module and a folder".into()) };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("macrolife").web(true)?.typescript(true);
    Ok(bindgen.omit_default_module_path(false).remove_name_section(true).generate(folder)?)
}
