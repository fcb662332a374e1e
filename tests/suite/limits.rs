//! Outsized input: refused at once, or handled at the cost of its compressed structure.

use std::io::Write;

use macrolife::{ErrorKind, Format, Int, Options, Pattern, Rect};

use crate::{advanced, int, known, unhurried};

fn tower(levels: u32, copies: &str) -> String {
    let nodes: String =
        (4..=levels).map(|level| format!("{level} {}\n", copies.replace('n', &(level - 3).to_string()))).collect();
    format!("[M2]\n$.**$.**$\n{nodes}")
}

#[test]
fn cost_follows_the_tree() {
    let line: Pattern = "999999999999999o!".parse().unwrap();
    assert_eq!(advanced(&line, 1).population(), 3 * 999_999_999_999_997u64);
    let mut written = Vec::new();
    line.write(&mut written, Format::Rle).unwrap();
    assert!(written.ends_with(b"\n999999999999999o!\n"));

    let blocks: Pattern = tower(60, "n n n n").parse().unwrap();
    assert_eq!(advanced(&blocks, int("1e30")).population(), int("4^58"));
    assert_eq!(blocks.cells_in(&Rect::new(1u64 << 50, 1, 16, 8)).count(), 8);

    let torus: Pattern = "#CXRLE Pos=-1000000000,0\nx = 1, y = 3, rule = B3/S23:T2000000000\no$o$o!".parse().unwrap();
    assert_eq!(advanced(&torus, int("1e18") + 1).bounds(), Some(Rect::new(-1_000_000_000, 1, 2_000_000_000, 1)));
}

#[test]
fn no_depth_overflows_the_stack() {
    let far = advanced(&known("glider"), int("2^10000"));
    assert_eq!(far, known("glider").translate((-int("2^9998"), -int("2^9998"))).unwrap());
    let deep: Pattern = tower(39_000, "n 0 0 0").parse().unwrap();
    let mut written = Vec::new();
    advanced(&deep, 1000)
        .transform(macrolife::Transform::Rotate90)
        .unwrap()
        .write(&mut written, Format::Macrocell)
        .unwrap();
    assert_eq!(
        unhurried(&Pattern::read(&written[..], &Options::new()).unwrap()).identify().unwrap().name,
        Some("block")
    );
    assert_eq!(tower(40_001, "n 0 0 0").parse::<Pattern>().unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(known("block").translate((Int::from(1) << 50_000, 0)).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn a_gzip_bomb_is_refused_but_our_own_repetitive_files_open() {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&vec![b'\n'; 1 << 20]).unwrap();
    let error = Pattern::read(&member.finish().unwrap().repeat(10_000)[..], &Options::new()).unwrap_err();
    assert!(error.to_string().contains("expansion ratio"), "{error}");

    let (sparse, folder) = (Pattern::from_cells([(0, 0), (50_000_000, 0)]).unwrap(), tempfile::tempdir().unwrap());
    sparse.save(folder.path().join("a.cells.gz")).unwrap();
    assert_eq!(Pattern::open(folder.path().join("a.cells.gz")).unwrap(), sparse);
}

#[test]
fn loading_obeys_the_cap() {
    let soup = Pattern::soup(&Rect::new(0, 0, 3000, 3000), 0.5, 1, &Options::new()).unwrap();
    for format in [Format::Rle, Format::Macrocell] {
        let mut written = Vec::new();
        soup.write(&mut written, format).unwrap();
        assert_eq!(Pattern::read(&written[..], &Options::new().memory(1 << 20)).unwrap_err().kind(), ErrorKind::Memory);
        assert_eq!(Pattern::read(&written[..], &Options::new().memory(8 << 20)).unwrap(), soup);
    }
}

/// Version 0.1.0 opens this file under this cap.
#[test]
fn a_reader_may_use_all_of_the_cap() {
    let soup = Pattern::soup(&Rect::new(0, 0, 2000, 2000), 0.5, 1, &Options::new()).unwrap();
    let mut written = Vec::new();
    soup.write(&mut written, Format::Macrocell).unwrap();
    assert_eq!(Pattern::read(&written[..], &Options::new().memory(2000 << 10)).unwrap(), soup);
}
