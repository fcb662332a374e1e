//! Pixels against cells.

use std::collections::BTreeSet;

use fastrand::Rng;
use macrolife::{Algorithm, Camera, Image, Int, Limits, Look, Options, Pattern, Rect, Theme, Transform, Universe};

use crate::{advanced, int, known};

fn occupied(image: &Image) -> BTreeSet<(u32, u32)> {
    let (width, height) = image.size();
    (0..width).flat_map(|x| (0..height).map(move |y| (x, y))).filter(|&(x, y)| image.is_occupied(x, y)).collect()
}

#[test]
fn pixels_show_exactly_the_cells_under_them() {
    let mut random = Rng::with_seed(1);
    for (zoom, offset) in [2i32, 0, -1, -3, -5, -6, -20, -90]
        .into_iter()
        .flat_map(|zoom| ["0", "-1000003", "2^100", "-3^99"].map(|offset| (zoom, int(offset))))
    {
        let shrink = (-zoom).max(0) as u32;
        let mut near = || ((Int::from(random.i64(-60 << 20..60 << 20)) << shrink) >> 20) + &offset;
        let cells: Vec<_> = (0..300).map(|_| (near(), near())).collect();
        let camera =
            Camera::fit(&Rect::new(&offset, &offset, 3, 2), 101, 70).unwrap().with_zoom(zoom.into()).panned(7, -5);
        let image = Pattern::from_cells(cells.clone()).unwrap().render(&camera, Theme::Light);
        let under = |(x, y): (u32, u32)| {
            let corner = camera.cell_at(x, y);
            cells.iter().any(|cell| (&cell.0 - &corner.x) >> shrink == 0 && (&cell.1 - &corner.y) >> shrink == 0)
        };
        let expected: BTreeSet<_> =
            (0..101).flat_map(|x| (0..70).map(move |y| (x, y))).filter(|&pixel| under(pixel)).collect();
        assert!(!expected.is_empty() && occupied(&image) == expected, "zoom {zoom} at {offset}");
    }
}

#[test]
fn a_fitted_picture_shows_even_a_lone_glider() {
    for generations in ["3000", "1e30", "2^3000"] {
        let glider = advanced(&known("glider"), int(generations));
        let turned = Transform::ALL[..4].iter().map(|&turn| glider.transform(turn).unwrap());
        let pattern = turned.fold(Pattern::default(), |all, glider| all.union(&glider).unwrap());
        let image = pattern.render(&Camera::frame(&pattern.bounds().unwrap(), 300, 300).unwrap(), Theme::Dark);
        let pixels = occupied(&image);
        let (width, height) = image.size();
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|corner| pixels.iter().any(|&(x, y)| (x * 5 / width, y * 5 / height) == (4 * corner.0, 4 * corner.1)));
        assert_eq!(corners, [true; 4], "{generations}");
    }
}

#[test]
fn denser_is_brighter_and_states_differ() {
    let soup = |left, density| Pattern::soup(&Rect::new(left, 1, 256, 256), density, 1, &Default::default()).unwrap();
    let camera = Camera::fit(&Rect::new(0, 1, 512, 256), 2, 1).unwrap().with_zoom(-8.0);
    let image = soup(0, 0.02).union(&soup(256, 0.6)).unwrap().render(&camera, Theme::Dark);
    let brightness = |x| image.pixel(x, 0).map(u32::from).iter().sum::<u32>();
    assert!(brightness(1) > brightness(0) && brightness(0) > brightness(2));

    let states: Pattern = "#CXRLE Pos=-2,0\nx = 3, y = 1, rule = /2/4:T4,1\nABC!".parse().unwrap();
    let image = states.render(&Camera::fit(&Rect::new(-4, 0, 8, 1), 8, 1).unwrap(), Theme::Dark);
    // Outside, outline, three states, dead.
    assert_eq!((0..6).map(|x| image.pixel(x, 0)).collect::<BTreeSet<_>>().len(), 6);
}

#[test]
fn a_long_thin_pattern_is_stretched() {
    let camera = Camera::frame(&Rect::new(0, 0, 4000, 330_000), 1200, 900).unwrap();
    assert!(camera.zoom().0 > camera.zoom().1 + 3.0 && camera.size().0 > 250);
}

#[test]
fn a_camera_is_scrolled_to_the_exact_pixel() {
    let far = int("3^90");
    for (width, height) in [(100, 70), (101, 71)] {
        let camera = Camera::fit(&Rect::new(0, 0, 1, 1), width, height).unwrap();
        for side in [1, 3, 24] {
            let close = camera.clone().with_zoom(f64::from(side).log2()).scrolled_to((&far * side - 1, -&far * side));
            assert_eq!(
                [close.cell_at(0, 0), close.cell_at(1, side - 1)],
                [(&far - 1, -&far).into(), (far.clone(), -&far).into()]
            );
        }
        let distant = camera.with_zoom(-70.0).scrolled_to((far.clone(), -5));
        assert_eq!(distant.cell_at(0, 0), (&far << 70, (Int::from(-5) << 70) + 1).into());
    }
}

#[test]
fn what_is_drawn_again_and_again_equals_a_fresh_picture() {
    // The cap brings collections, which renumber what the drawing remembers.
    for algorithm in [Algorithm::Hashlife, Algorithm::Auto] {
        let mut life =
            Universe::new(known("lidka").with_limits(Limits::new().algorithm(algorithm).memory(1 << 20))).unwrap();
        let camera = Camera::fit(&Rect::new(-3000, -3000, 6000, 6000), 40, 30).unwrap();
        let mut rgba = vec![0; 4 * 40 * 30];
        for _ in 0..60 {
            life.advance(200).unwrap();
            life.draw(&camera, Theme::Dark, &mut rgba).unwrap();
            assert_eq!(life.population(), life.cells().count());
            let fresh = life.to_pattern().unwrap().render(&camera, Theme::Dark).to_rgb();
            assert!(rgba.chunks(4).zip(fresh.chunks(3)).all(|(drawn, fresh)| drawn[..3] == *fresh && drawn[3] == 255));
        }
        assert!(life.draw(&camera, Theme::Dark, &mut rgba[1..]).unwrap_err().to_string().contains("4800 bytes"));
    }
}

#[test]
fn tiles_are_drawn_as_their_tree_is() {
    let mut rgba = vec![0; 4 * 50 * 40];
    for (rule, offset) in [("B3/S23", "0"), ("345/2/4", "-2^100"), ("LifeHistory", "3^50")] {
        let area = Rect::new(int(offset) - 150, int(offset) - 90, 300, 200);
        let options = Options::new().rule_name(rule).algorithm(Algorithm::Dense);
        let mut life = Universe::new(Pattern::soup(&area, 0.3, 1, &options).unwrap()).unwrap();
        life.advance(30).unwrap();
        for zoom in [-1.0, -2.5, -5.0, -6.0, -7.0, -70.0, -200.0] {
            let camera = Camera::fit(&area, 50, 40).unwrap().with_zoom(zoom).panned(3, -2);
            life.draw(&camera, Theme::Dark, &mut rgba).unwrap();
            let background = Theme::Dark.colours(life.rule())[0];
            let drawn = (0..).zip(rgba.chunks(4)).filter(|(_, pixel)| pixel[..3] != background);
            let drawn: BTreeSet<(u32, u32)> = drawn.map(|(at, _)| (at % 50, at / 50)).collect();
            let expected = occupied(&life.to_pattern().unwrap().render(&camera, Theme::Dark));
            assert!(!drawn.is_empty() && drawn == expected, "{rule} at zoom {zoom}");
        }
    }
}

#[test]
fn an_overlay_changes_only_the_pixels_of_its_cells() {
    let mut life: Universe = "bo!".parse().unwrap();
    let mut rgba = [7; 8];
    let camera = Camera::fit(&Rect::new(0, 0, 2, 1), 2, 1).unwrap();
    life.draw_with(&camera, Look::new(Theme::Light).overlay([200, 1, 0]), &mut rgba).unwrap();
    // Halfway from 0x16213e.
    assert_eq!(rgba, [7, 7, 7, 7, 111, 17, 31, 255]);
}
