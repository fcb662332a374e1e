//! The command `when`: its answers, exit codes and files.

use macrolife::Pattern;
use serde_json::{Value, json};

use crate::cli::{GUN, run};
use crate::naive::{Automaton, collected};
use crate::processes::{assert_is_later, chaos, names_in, run_in};
use crate::{advanced, known};

fn answer(stdout: &str) -> Value {
    serde_json::from_str(stdout).unwrap()
}

#[test]
fn the_cells_at_the_event_are_saved_and_none_without_one() {
    let folder = tempfile::tempdir().unwrap();
    known("gosper-glider-gun").save(folder.path().join("gun.rle")).unwrap();
    let ask = |to: u64| run_in(&folder, &format!("when gun.rle --changes 10000,9980,30,30 --to {to} -o at.mc --json"));

    let (code, stdout, _) = ask(39_929);
    assert_eq!((code, answer(&stdout)), (0, json!({"generation": null, "proved_to": "39929"})));
    assert_eq!(names_in(&folder), ["gun.rle"]);

    let (code, stdout, _) = ask(39_930);
    assert_eq!((code, &answer(&stdout)["generation"]), (0, &json!("39930")));
    let saved = Pattern::open(folder.path().join("at.mc")).unwrap();
    assert!(*saved.generation() == 39_930 && saved == advanced(&known("gosper-glider-gun"), 39_930));
}

#[test]
fn a_log_has_each_generation_at_which_a_cell_is_alive() {
    let (life, mut cells) = (Automaton::life(), collected(known("gosper-glider-gun").cells()));
    let mut expected = String::new();
    for generation in 0..=200 {
        if cells.contains_key(&(30, 16)) {
            expected += &format!("{generation}\n");
        }
        cells = life.step(&cells, generation);
    }
    assert!(!expected.is_empty());
    assert_eq!(run(&format!("when {GUN} --matches o! --at 30,16 --to 200 --all")), (0, expected, String::new()));
}

#[test]
fn a_limit_says_how_far_the_answer_is_proved() {
    for event in ["--settles", "--differs soup.mc --region 0,0,8,8"] {
        let (folder, _, soup) = chaos("B34/S34:T150,170");
        let (code, stdout, _) =
            run_in(&folder, &format!("when soup.mc {event} --to 1e15 --time-limit 1s -o at.mc --json"));
        let stop = answer(&stdout);
        assert!(code == 3 && stop["stopped"].is_string() && stop.get("generation").is_none(), "{stdout}");
        assert!(stop.get("proved_to").is_some(), "{stdout}");
        assert_eq!(names_in(&folder), ["at.unfinished.mc", "soup.mc"]);
        if *Pattern::open(folder.path().join("at.unfinished.mc")).unwrap().generation() > 0 {
            assert_is_later(folder.path().join("at.unfinished.mc"), &soup);
        }
    }
}

#[test]
fn flags_that_do_not_fit_the_event_are_refused() {
    for flags in ["--settles --all", "--settles --period 2", "--differs glider", "--changes 0,0,4,4 --at 1,1", ""] {
        let (code, stdout, stderr) = run(&format!("when {GUN} {flags} --to 100"));
        assert!(code == 2 && stdout.is_empty() && !stderr.is_empty(), "{flags}: {stderr}");
    }
}
