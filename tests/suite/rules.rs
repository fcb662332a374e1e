//! Rule strings and numbers.

use macrolife::{BoardStepper, Edges, ErrorKind, Int, Rule};

#[test]
fn spellings_have_one_canonical_name() {
    let groups: [&[&str]; 21] = [
        &[
            "B3/S23",
            "b3s23",
            "S32/B33",
            "B3/23",
            "23/3",
            "B3_S23",
            "Life",
            "Conway's Life",
            "23/3/2",
            "B3/S23:T0,0",
            "B3aceijknqry/S23",
        ],
        &["B3/S23", "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA=="],
        &["B2/S", "/2", "B2", "seeds"],
        &["B3678/S34678", "Day and Night", "day & night"],
        &["B34/S34", "3-4 Life"],
        &["345/2/4", "B2/S345/4", "B2/S345/C4", "g4b2s345", "Star Wars"],
        &["34/2/4H", "b2/s34h/4"],
        &["B13/S012V", "012/13v"],
        &["B2-a/S12", "B2nkiec/S21"],
        &["B3/S2-i34q", "b3s2acekn34q"],
        &["B2/S34H", "B2omp/S3pom4H"],
        &["W30", "w030"],
        &["Nobili32:T9,9", "jvn-32:t9"],
        &["LifeHistory", "B3/S23History", "life-history"],
        &["LifeSuper:T9,9", "23/3super:t9"],
        &["LifeInvestigator", "b3s23investigator"],
        &["R5,C0,M1,S34..58,B34..45,NM", "5,34,45,34,58", "r5, c2, m1, s34-58, b34-45"],
        &["R2,C3,S4-6,8,B,N+", "R2,C3,M1,S9,5..6,7,B,N+"],
        &["R5,C0,M0,S1..2,B3..4,NN:T10,30", "R5,C1,S1-2,B3-4,NN:T0,30"],
        &["B3/S23:K20,30*", "B3/S23:k20,30"],
        &["B3/S23:K20*+1,9", "B3/S23:K20*+7,9"],
    ];
    for group in groups {
        for spelling in group.iter() {
            assert_eq!(spelling.parse::<Rule>().unwrap().to_string(), group[0], "{spelling}");
        }
    }
}

#[test]
fn hexagonal_letters_name_arrangements() {
    // The ring of neighbours is N E SE S W NW.
    let ring = [(1, 0), (2, 1), (2, 2), (1, 2), (0, 1), (0, 0)];
    let arrangements = [
        ("2o", "110000"),
        ("2m", "101000"),
        ("2p", "100100"),
        ("3o", "111000"),
        ("3m", "110100"),
        ("3m", "110010"),
        ("3p", "101010"),
        ("4o", "001111"),
        ("4m", "010111"),
        ("4p", "011011"),
    ];
    for (term, _) in arrangements {
        let stepper = BoardStepper::new(&format!("B{term}/SH").parse().unwrap(), Edges::Dead).unwrap();
        for ((other, cells), turn) in arrangements.into_iter().flat_map(|each| (0..6).map(move |turn| (each, turn))) {
            let mut board = [0u8; 9];
            for (place, cell) in cells.bytes().enumerate() {
                let (x, y) = ring[(place + turn) % 6];
                board[3 * y + x] = cell - b'0';
            }
            stepper.step(&mut board, 3).unwrap();
            assert_eq!(board[4] == 1, term == other, "{term}, {cells}");
        }
    }
}

#[test]
fn other_families_are_refused_by_name() {
    let refusals = [
        ("W256", "Wolfram number"),
        ("R5,C2,S33-57,B34-45:K20,20", "only on P and T"),
        ("R1,C3,S1,B1,NW111111111,101", "state 0"),
        ("R2,C2,S1", "survival and birth"),
        ("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", "Margolus"),
        ("B3/S23|B2/S", "alternating"),
        ("B2a/S2V", "letters"),
        ("B7/S2H", "count 7"),
        ("B2a/S2H", "2a is not"),
        ("23/3/257", "states"),
        ("B3/S23:S10,10", "one size"),
        ("B3/S23:P10+1,10", "shift"),
        ("B3/S23:K0,10", "side of 0"),
        ("B3/S23:T2000000001", "longer"),
        ("", "not a known name"),
        ("23", "not a known name"),
    ];
    for (text, cause) in refusals {
        let error = text.parse::<Rule>().unwrap_err();
        assert!(
            error.kind() == ErrorKind::Rule && error.to_string().contains(cause) && error.to_string().contains(text),
            "{error}"
        );
    }
}

#[test]
fn numbers_are_exact_or_refused() {
    for (text, value) in [("1_000", 1000), ("1.50e3", 1500), ("2E+3", 2000), ("-2^10", -1024), ("0^0", 1), ("1^1e0", 0)]
    {
        assert_eq!(text.parse::<Int>().ok(), (value != 0).then(|| value.into()), "{text}");
    }
    for text in ["", "1.5", "1.55e1", "1e-3", "e5", "--1", "0x10", "1,000", "2^", "_1"] {
        assert_eq!(text.parse::<Int>().unwrap_err().kind(), ErrorKind::Syntax, "{text}");
    }
    for text in ["1e999999999", "9^99999999999999999999", "10e9999", &"9".repeat(10_001)] {
        assert_eq!(text.parse::<Int>().unwrap_err().kind(), ErrorKind::TooLarge);
    }
    assert_eq!("1e9999".parse::<Int>().unwrap().to_string().len(), 10_000);
}
