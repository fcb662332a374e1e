//! Drives the viewer on an emulated terminal.

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use macrolife::{Options, Pattern, Theme};

use super::app::App;
use super::screen::Frame;

const GLIDER: &str = "bo$2bo$3o!";

struct Session {
    app: App,
    terminal: vt100::Parser,
    shown: Frame,
}

impl Session {
    fn new(pattern: &str) -> Self {
        let terminal = vt100::Parser::new(21, 90, 0);
        Self {
            app: App::new(pattern.parse().unwrap(), Theme::Dark, (90, 21)).unwrap(),
            terminal,
            shown: Frame::default(),
        }
    }

    /// Types without waiting for the engine.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.app.handle(&Event::Key(if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) }.into()));
        }
        self
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.app.handle(&Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }));
        self
    }

    fn draw(&mut self) -> Vec<String> {
        let (height, width) = self.terminal.screen().size();
        let frame = super::draw::draw(&mut self.app, (width, height));
        frame.write_over(&self.shown, &mut self.terminal).unwrap();
        self.shown = frame;
        self.terminal.screen().rows(0, width).map(|row| format!("{row:0$}", width.into())).collect()
    }

    /// The screen once the engine has answered.
    fn screen(&mut self) -> Vec<String> {
        while self.app.engine.pending > 0 {
            self.app.tick();
            std::thread::yield_now();
        }
        self.draw()
    }

    fn status(&mut self) -> String {
        self.screen().pop().unwrap()
    }

    /// The character of the first cell shown.
    fn first_cell(&mut self) -> (u16, u16) {
        (0..)
            .zip(self.screen())
            .find_map(|(row, text)| Some((text.chars().position(|c| c == '█')? as u16, row)))
            .unwrap()
    }
}

#[test]
fn cells_and_status_are_drawn() {
    let mut session = Session::new(GLIDER);
    let ((column, row), screen) = (session.first_cell(), session.screen());
    let shown = [0, 1, 2]
        .map(|line| screen[usize::from(row) + line].chars().skip(usize::from(column) - 2).take(6).collect::<String>());
    assert_eq!(shown, ["  ██  ", "    ██", "██████"]);
    assert!(screen[20].contains("gen 0  pop 5  step 1  scale 4:1  B3/S23  paused"));
    let dots = |c: char| if ('\u{2800}'..='\u{28ff}').contains(&c) { (c as u32 & 0xff).count_ones() } else { 0 };
    assert_eq!(session.press("--").screen().concat().chars().map(dots).sum::<u32>(), 5);
}

#[test]
fn stepping_forward_and_back() {
    let mut session = Session::new(GLIDER);
    let start = session.screen();
    assert!(session.press("n]]]n[").status().contains("gen 9  pop 5  step 4"));
    assert!(session.press("b").status().contains("gen 5 "));
    assert!(session.press("g4e30\nf").status().contains("gen 4.000e30 "));
    assert_eq!(session.press("[[g0\n").press("f").screen(), start);
    assert!(session.press("gsoon\n").status().contains("not a whole number"));
}

#[test]
fn the_mouse_pans_zooms_and_edits_and_the_result_is_saved() {
    use MouseEventKind::*;
    let (mut session, folder, left) = (Session::new(GLIDER), tempfile::tempdir().unwrap(), MouseButton::Left);
    let (column, row) = session.first_cell();
    session.mouse(Down(left), 5, 5).mouse(Drag(left), 11, 3).mouse(Up(left), 11, 3);
    assert_eq!(session.first_cell(), (column + 6, row - 2));
    session.mouse(Down(left), column + 7, row - 2).mouse(Up(left), column + 7, row - 2);
    let path = folder.path().join("edited.rle");
    assert!(session.press(&format!("s{}\n", path.display())).status().contains("saved"));
    assert_eq!(Pattern::open_with(path, &Options::new()).unwrap(), "$2bo$3o!".parse().unwrap());
    assert!(session.press("t").mouse(ScrollDown, 0, 0).status().contains("scale 2:1"));
}

#[test]
fn keys_answer_during_an_endless_step() {
    let mut session = Session::new("x = 0, y = 0, rule = B2/S\n2o$obo!");
    assert!(session.press("g2^60\n?").draw().concat().contains("one step back"));
    assert!(session.press("?").draw()[20].contains("working"));
    assert!(session.press(" ").status().contains("paused"));
    assert!(session.press("q").app.quit);
}

#[test]
fn any_size_works_and_comments_stay_text() {
    let mut session = Session::new("#N \u{1b}]0;x\u{7}\u{9b}2J\n3o!");
    for (width, height) in [(1, 1), (3, 2), (200, 60), (31, 7)] {
        session.terminal = vt100::Parser::new(height, width, 0);
        session.shown = Frame::default();
        let screen = session.press("?f+?").screen();
        assert!(screen.len() == usize::from(height) && !screen.concat().contains(char::is_control));
    }
}
