//! The store keeps one id for each key, whatever happens to it.

use super::region::REFUSE;
use super::{EMPTY, Id, Keep, Store};
use crate::limits::Budget;

fn key(number: u32) -> [Id; 4] {
    [Id::value(number), EMPTY, EMPTY, EMPTY]
}

#[test]
fn a_collection_that_gets_no_memory_leaves_a_whole_index() {
    let mut store = Store::new(1, &Budget::new(1 << 20));
    let ids: Vec<_> = (0..1000).map(|number| store.join(key(number)).unwrap()).collect();
    let mut roots = [ids[500], ids[900]];
    REFUSE.set(true);
    store.collect(&mut roots, Keep::Roots, 1);
    assert_eq!([500, 900].map(|number| store.join(key(number)).unwrap()), roots);
    assert_eq!(store.node_count(), 3);
    for number in 0..1000 {
        let id = store.join(key(number)).unwrap();
        assert_eq!(store.children(id), key(number));
    }
}

#[test]
fn growth_that_gets_no_memory_changes_nothing() {
    let mut store = Store::new(1, &Budget::new(1 << 20));
    REFUSE.set(true);
    let ids: Vec<_> = (0..).map_while(|number| store.join(key(number)).ok()).collect();
    REFUSE.set(false);
    assert!(!ids.is_empty());
    store.join(key(1 << 20)).unwrap();
    assert!((0..).zip(ids).all(|(number, id)| store.join(key(number)).unwrap() == id));
}

#[test]
fn writers_agree_on_ids_and_hand_back_their_unused_rows() {
    const KEYS: u32 = 2000;
    let mut store = Store::new(1, &Budget::unlimited());
    for number in KEYS..40_000 {
        store.join(key(number)).unwrap();
    }
    let before = store.node_count();
    for number in 0..KEYS {
        let first = store.open(true);
        let intern = || first.another_writer().node(key(number)).unwrap();
        let (ours, theirs) = rayon_core::join(intern, intern);
        assert_eq!(ours, theirs);
    }
    assert!(store.node_count() - before < 2 * KEYS as usize);
}

#[test]
#[should_panic(expected = "opened for one thread")]
fn a_store_opened_for_one_thread_makes_no_second_writer() {
    Store::new(1, &Budget::unlimited()).open(false).another_writer();
}
