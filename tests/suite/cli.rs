//! The command line's contract: output, exit codes and files.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

pub const GUN: &str = "patterns/gosper-glider-gun.rle";

pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_macrolife"));
    command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn piped(arguments: &str, input: &[u8]) -> Output {
    let mut child = command(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

pub fn run(arguments: &str) -> (i32, String, String) {
    let output = piped(arguments, b"");
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn json_of(arguments: &str) -> Value {
    let (code, stdout, stderr) = run(&format!("{arguments} --json"));
    assert_eq!((code, stderr.as_str()), (0, ""));
    serde_json::from_str(&stdout).unwrap()
}

#[test]
fn the_documented_commands_print_what_the_docs_say() {
    trycmd::TestCases::new().case("docs/cookbook.md").run();
    assert_eq!(json_of(&format!("run {GUN} -g 1e9"))["population"], "166666713");
}

#[test]
fn json_has_decimal_strings() {
    let bounds = json!({"left": "-1", "top": "-1", "width": "3", "height": "3"});
    assert_eq!(
        json_of("run patterns/glider.rle --to 4"),
        json!({"generation": "4", "population": "5", "rule": "B3/S23", "bounds": bounds})
    );
    assert_eq!(json_of("run patterns/diehard.rle -g 130")["bounds"], Value::Null);
    assert_eq!(json_of("info xq4_153 --rule highlife")["rule"], "B36/S23");
    assert_eq!(
        json_of("census patterns/r-pentomino.rle")["objects"][0],
        json!({"apgcode": "xs4_33", "name": "block", "count": "8"})
    );
    assert_eq!(
        json_of("identify 3o!"),
        json!({"kind": "oscillator", "period": "2", "dx": "0", "dy": "0", "speed": null, "apgcode": "xp2_7",
            "name": "blinker", "min_population": "3", "max_population": "3", "heat": 4.0, "volatility": 0.8, "mod": "1",
            "bounding_box": {"width": "3", "height": "3"}, "symmetry": "D4_+1"})
    );
}

#[test]
fn rule_files_come_from_the_flag_or_the_environment() {
    let states = json!({"2": "1", "3": "2"});
    assert_eq!(json_of("run ABC$! --rule WireWorld -g 1 --rules patterns")["states"], states);
    assert_eq!(json_of("run 3o! -g 1 --rule LifeHistory")["states"], json!({"1": "3", "2": "2"}));
    let found = command("info 3o! --rule Bound").env("MACROLIFE_RULES", "tests/data/rule-cases").output().unwrap();
    assert!(found.status.success() && run("info 3o! --rule Bound").2.contains("no Bound.rule"));
}

#[test]
fn exit_codes() {
    let cases = [
        ("run absent.rle -g 1", 1),
        ("run 3o! -g 1 --rule W31", 1),
        ("run 3o! -g 1 -o absent/out.rle", 1),
        ("run 3o! -g 1 -o out.doc", 1),
        ("run tests/data/cases/rle-huge-gen.rle --to 5", 1),
        ("identify 3o! --period 3", 1),
        ("view 3o!", 1),
        ("run 3o!", 2),
        ("run 3o! -g 1 --to 1", 2),
        ("run 3o! -g -1", 2),
        ("run 3o! -g 1 --checkpoint absent/a.mc --checkpoint-every 10M", 2),
        ("run 3o! -g 1 --time-limit 1h2months", 2),
        ("run 3o! -g 1 --time-limit 1y", 2),
        ("transform 3o! --rule B2/S34H --rotate 90", 1),
        ("combine union 3o! patterns/wireworld-clock.rle", 1),
        ("search --soups 1 --seed k --rule B2/S34H --symmetry C4_1", 1),
        ("run 3o! -g 1e999999999", 2),
        ("run 3o! -g 1 -o - --json", 2),
        ("run 2o$2o! --rule B2/S -g 2^60 --time-limit 100ms", 3),
        ("soup 9000 --memory 1MiB", 3),
        ("identify patterns/gosper-glider-gun.rle --period 30 --memory 16KiB", 3),
        ("identify xq4_153 --period 4 --algorithm dense --memory 4KiB", 3),
        ("diff 3o! 2o!", 4),
    ];
    for (arguments, expected) in cases {
        let (code, _, stderr) = run(arguments);
        assert!(code == expected && stderr.is_empty() == (code == 4), "{arguments}: {code} {stderr}");
    }
}

#[test]
fn diff_says_which_cells_differ_and_whether_the_rules_do() {
    let diff = |arguments: &str, input: &str| {
        let output = piped(&format!("diff {arguments} --json"), input.as_bytes());
        (output.status.code().unwrap(), serde_json::from_slice::<Value>(&output.stdout).unwrap())
    };
    // An electron's head and tail move on by one cell of wire.
    let (code, found) = diff("BAC$! - --rule WireWorld --rules patterns --limit 1", "CBA$!");
    assert_eq!((code, &found["differing_cells"], &found["only_in_first"]), (4, &json!("3"), &json!("3")));
    assert_eq!(found["bounds"], json!({"left": "0", "top": "0", "width": "3", "height": "1"}));
    assert_eq!(found["cells"], json!([{"x": "0", "y": "0", "first": "2", "second": "3"}]));

    let high_life = "x = 3, y = 1, rule = HighLife\n3o!";
    let (code, found) = diff("3o! -", high_life);
    assert_eq!((code, &found["same_rule"], &found["differing_cells"]), (4, &json!(false), &json!("0")));
    assert_eq!(diff("3o! - --rule Life", high_life).0, 0);
    let (code, found) = diff("3o! - --rule B026/S1", "#CXRLE Gen=1\n3o!");
    assert_eq!((code, &found["same_background"], &found["differing_cells"]), (4, &json!(false), &Value::Null));
}

#[test]
fn subcommands_chain_through_pipes() {
    let stages = [
        "transform - --rotate 90 --translate -2^100,5",
        "combine union - 3o!",
        "crop - --region -2^101,-9,2^100,99",
        "run - -g 30 -o -",
        "transform - --translate 2^100,-5",
        "transform - --rotate 270",
    ];
    let stages = stages.map(|stage| stage.replace("2^100,99", "1267650600228229401496703205386,99"));
    let result = stages.iter().fold(std::fs::read(GUN).unwrap(), |input, stage| piped(stage, &input).stdout);
    assert_eq!(
        macrolife::Pattern::read(&result[..], &Default::default()).unwrap(),
        crate::advanced(&crate::known("gosper-glider-gun"), 30)
    );
}

#[test]
fn a_closed_pipe_is_quiet() {
    for arguments in [format!("run {GUN} -g 1e6 -o -"), format!("series {GUN} --to 1e9 --every 1")] {
        let mut child = command(&arguments).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"));
    }
}

fn gif_frames(path: &str) -> Vec<Vec<u8>> {
    let mut decoder = gif::DecodeOptions::new().read_info(std::fs::File::open(path).unwrap()).unwrap();
    std::iter::from_fn(|| decoder.read_next_frame().unwrap().map(|frame| frame.buffer.to_vec())).collect()
}

#[test]
fn pictures_animations_and_plots() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    assert_eq!(run(&format!("render {GUN} -g 1e30 --size 200x100 -o {}", path("a.png"))).0, 0);
    let png =
        png::Decoder::new(std::io::BufReader::new(std::fs::File::open(path("a.png")).unwrap())).read_info().unwrap();
    assert_eq!(png.info().size(), (200, 100));

    for (name, period) in [("pulsar", 3), ("glider", 4), ("sir-robin", 6)] {
        assert_eq!(run(&format!("render patterns/{name}.rle --frames {} -o {}", 2 * period, path("a.gif"))).0, 0);
        let frames = gif_frames(&path("a.gif"));
        assert!(frames[..period] == frames[period..] && frames[0] != frames[1], "{name}");
    }
    assert_eq!(run(&format!("render {GUN} --frames 70 --double --size 64 -o {}", path("a.gif"))).0, 0);
    assert_eq!(gif_frames(&path("a.gif")).len(), 70);

    assert!(
        piped(&format!("series - --to 1e400 --log --plot {}", path("a.svg")), b"#N <script>&\nbo$2bo$3o!")
            .status
            .success()
    );
    let svg = std::fs::read_to_string(path("a.svg")).unwrap();
    assert!(svg.contains("&lt;script&gt;&amp;") && svg.contains("<polyline"));
}

#[test]
fn a_file_wins_over_a_name() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pulsar"), "3o!").unwrap();
    let output = command("info pulsar --json").current_dir(&folder).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["population"], "3");
    assert_eq!(json_of("info PULSAR")["population"], "48");
}

#[test]
fn a_stopped_search_is_resumed_as_its_message_says() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("totals.json").display().to_string();
    let (code, stdout, stderr) = run(&format!("search --soups 1e9 --seed k_cli --time-limit 200ms --json -o {file}"));
    let stopped: Value = serde_json::from_str(&stdout).unwrap();
    let next: u64 = stopped["next"].as_str().unwrap().parse().unwrap();
    assert_eq!((code, &stopped["stopped"]), (3, &json!("time_limit")));
    assert!(stderr.contains(&format!("stopped at soup {next}")) && stderr.contains("the same command resumes"));
    // Finds go to standard error.
    let json_of = |arguments: &str| serde_json::from_str::<Value>(&run(&format!("{arguments} --json")).1).unwrap();
    let resumed = json_of(&format!("search --start {next} --soups 20 --merge {file} -o {file}"));
    assert_eq!(resumed, json_of(&format!("search --soups {} --seed k_cli", next + 20)));
    assert_eq!(run(&format!("search --merge {file} {file}")).0, 1);

    let rarest = resumed["objects"].as_array().unwrap().last().unwrap();
    let soup = run(&format!("soup --hash {}", rarest["samples"][0].as_str().unwrap())).1;
    let census = String::from_utf8(piped("census -", soup.as_bytes()).stdout).unwrap();
    assert!(census.contains(rarest["apgcode"].as_str().unwrap()));
}

/// The frames of an animation, as whole canvases of RGBA.
fn frames_of(arguments: &str) -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("loop.gif");
    assert_eq!(run(&format!("render {arguments} -o {}", file.display())).0, 0);
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(std::fs::File::open(file).unwrap()).unwrap();
    decoder.into_iter().map(|frame| frame.unwrap().buffer.into_owned()).collect()
}

#[test]
fn an_emitters_animation_loops_without_a_jump() {
    for (name, period) in [("gosper-gun", 30), ("space-rake", 20), ("blinker-puffer", 8)] {
        let frames = frames_of(name);
        assert_eq!(frames.len(), period, "{name}");
        let changes = |at: usize| frames[at].iter().zip(&frames[(at + 1) % period]).filter(|(a, b)| a != b).count();
        let most = (0..period - 1).map(changes).max().unwrap();
        assert!(changes(period - 1) <= most + most / 4, "{name}");
    }
}

#[test]
fn the_empty_replacement_that_the_help_names_takes_matches_out() {
    assert!(run("replace --help").1.contains("`b!`"));
    let (code, stdout, stderr) = run(&format!("replace {GUN} block b!"));
    assert_eq!(code, 0, "{stderr}");
    assert_eq!(stdout.parse::<macrolife::Pattern>().unwrap().population(), 36 - 2 * 4);
}
