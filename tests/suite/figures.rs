//! Pictures for figures: in memory, in one's own colours, as SVG and as hexagons.

use macrolife::{Image, Pattern, Picture, PictureFormat, Rect};

use crate::{known, read};

fn written(pattern: &Pattern, format: PictureFormat, picture: &Picture) -> Result<Vec<u8>, macrolife::Error> {
    let mut bytes = Vec::new();
    pattern.write_picture(&mut bytes, format, picture, |_, _| {}).map(|_| bytes)
}

fn in_colours(colours: &[&str]) -> Picture {
    let mut picture = Picture::default();
    for (state, colour) in (0..).zip(colours) {
        picture.set_colour(state, colour).unwrap();
    }
    picture
}

/// How many pixels have a colour, and their mean position.
fn patch(image: &Image, colour: [u8; 3]) -> (f64, [f64; 2]) {
    let (width, height) = image.size();
    let pixels: Vec<_> = (0..height)
        .flat_map(|y| (0..width).map(move |x| [x, y]))
        .filter(|&[x, y]| image.pixel(x, y) == colour)
        .collect();
    let count = pixels.len() as f64;
    (count, [0, 1].map(|axis| pixels.iter().map(|pixel| f64::from(pixel[axis])).sum::<f64>() / count))
}

#[test]
fn own_colours_replace_the_themes_at_any_zoom() {
    let mut picture = in_colours(&["#fff", "Navy"]);
    let block = known("block");
    picture.region = Some(Rect::new(0, 0, 4, 4));
    for (zoom, pixels) in [(2.0, 64.0), (0.0, 4.0)] {
        picture.zoom = Some(zoom);
        let image = block.to_image(&picture).unwrap();
        assert_eq!((patch(&image, [0, 0, 128]).0, patch(&image, [255; 3]).0), (pixels, 3.0 * pixels));
    }
    (picture.region, picture.zoom) = (None, Some(-2.0));
    assert!(patch(&block.to_image(&picture).unwrap(), [0, 0, 128]).0 > 0.0);
    assert!(picture.set_colour(1, "#12345").is_err() && picture.set_colour(1, "transparent").is_err());
    assert!(block.to_image(&in_colours(&["red"; 3])).unwrap_err().to_string().contains("state 2"));
}

#[test]
fn the_six_neighbours_of_a_hexagon_are_equally_far() {
    let colours = ["#000", "#100", "#200", "#300", "#400", "#500", "#600", "#700"];
    let flower = read("x = 0, y = 0, rule = /2/8H\nBC$DAE$.FG!");
    let mut picture = in_colours(&colours);
    picture.zoom = Some(5.0);
    let distances = |picture: &Picture| -> Vec<f64> {
        let image = flower.to_image(picture).unwrap();
        let (area, [x, y]) = patch(&image, [0x11, 0, 0]);
        let patches = (2..8).map(|state| patch(&image, [0x11 * state, 0, 0]));
        patches
            .inspect(|(other, _)| assert!((other / area - 1.0).abs() < 0.1))
            .map(|(_, at)| (at[0] - x).hypot(at[1] - y))
            .collect()
    };
    assert!(distances(&picture).iter().all(|distance| (distance - 32.0).abs() < 1.0), "{:?}", distances(&picture));
    picture.squares = true;
    assert!(distances(&picture)[0] > 45.0);
}

#[test]
fn a_large_hexagon_stays_whole_and_regular_when_zoomed_out() {
    let cells = (-300..=300i64).flat_map(|y| (-300..=300).map(move |x| (x, y))).filter(|(x, y)| (x - y).abs() <= 300);
    let hexagon = Pattern::from_cells(cells).unwrap().with_rule("B2/S34H".parse().unwrap()).unwrap();
    let mut picture = in_colours(&["black", "white"]);
    picture.size = Some((200, 200));
    let image = hexagon.to_image(&picture).unwrap();
    let span = |is_occupied: &dyn Fn(u32, u32) -> bool| {
        (0..200).filter(|&at| (0..200).any(|other| is_occupied(at, other))).count() as f64
    };
    let (width, height) = (span(&|x, y| image.is_occupied(x, y)), span(&|y, x| image.is_occupied(x, y)));
    assert!((height / width - 0.866).abs() < 0.03, "{width} {height}");
    assert!((patch(&image, [255; 3]).0 / (width * height) - 0.75).abs() < 0.03);
}

#[test]
fn an_svg_has_a_shape_for_each_cell_and_refuses_too_many() {
    let svg = |pattern: &Pattern| written(pattern, PictureFormat::Svg, &in_colours(&["white", "teal"]));
    let text = String::from_utf8(svg(&known("gosper-glider-gun")).unwrap()).unwrap();
    assert!(text.starts_with("<svg ") && text.ends_with("</svg>\n") && text.contains(r##"<path fill="#008080""##));
    assert_eq!(text.matches("\nM").count(), 36);
    let old = known("gosper-glider-gun").advanced(1_000_000_000).unwrap();
    assert!(svg(&old).unwrap_err().to_string().contains("choose a region"));
    assert!(written(&old, PictureFormat::Png, &Picture::default()).unwrap().starts_with(b"\x89PNG"));
}
