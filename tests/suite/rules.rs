//! Rule strings and numbers.

use macrolife::{ErrorKind, Int, Rule};

#[test]
fn spellings_have_one_canonical_name() {
    let groups: [&[&str]; 12] = [
        &[
            "B3/S23",
            "b3s23",
            "S32/B33",
            "B3/23",
            "23/3",
            "B3_S23",
            "Life",
            "Conway's Life",
            "LifeHistory",
            "B3/S23Super",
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
fn other_families_are_refused_by_name() {
    let refusals = [
        ("W30", "one-dimensional"),
        ("R5,C2,S33-57,B34-45", "Larger than Life"),
        ("JvN29", "JvN"),
        ("WireWorld", "rule tables"),
        ("B3/S23Investigator", "Investigator"),
        ("B7/S2H", "count 7"),
        ("B2a/S2H", "letters"),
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
