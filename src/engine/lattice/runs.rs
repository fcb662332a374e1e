//! The tables in which neighbourhoods are run, and what came of each.

use foldhash::HashMap;

use super::patch::{self, Neighbourhood, Tick};
use super::scale::Scale;
use crate::engine::costs;
use crate::engine::cubes::{Job, Links, Medium, Worker};
use crate::engine::meter::{Unwind, Watch};
use crate::engine::policy::Obstacle;
use crate::error::Result;
use crate::kernel::CubeKernel;
use crate::limits::{Budget, Work};
use crate::store::faces::{Face, Faces, Spare};
use crate::store::{Id, Store, retry_with_room};

/// Names a face, which is a metacell or a history, whatever collections there are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kept(u32);

impl Kept {
    pub const EMPTY: Self = Self(0);
}

pub(super) struct Runs {
    scale: Scale,
    faces: Faces,
    links: Links,
    kept: Vec<Face>,
    names: HashMap<Face, Kept>,
    ticks: HashMap<Neighbourhood<Kept>, Tick<Kept>>,
}

impl Runs {
    pub fn new(scale: Scale, budget: &Budget) -> Self {
        Self {
            scale,
            faces: Faces::new(&budget.half()),
            links: Links::new(budget),
            kept: vec![Face::EMPTY],
            names: [(Face::EMPTY, Kept::EMPTY)].into_iter().collect(),
            ticks: HashMap::default(),
        }
    }

    /// The bytes that are resident, apart from [`bytes_of_entries`](Self::bytes_of_entries).
    pub fn bytes(&self) -> usize {
        self.faces.bytes() + self.links.leased()
    }

    /// What it counts for against the budget, apart from the same.
    pub fn leased(&self) -> usize {
        self.faces.leased() + self.links.leased()
    }

    /// The size of all that its lists and maps hold, for which the owner takes a lease.
    pub fn bytes_of_entries(&self) -> usize {
        self.kept.len() * size_of::<(Face, (Face, Kept))>()
            + self.ticks.len() * size_of::<(Neighbourhood<Kept>, Tick<Kept>)>()
    }

    /// The work of conversions and collections since it was last asked.
    pub fn take_work(&mut self) -> Work {
        std::mem::take(&mut self.links.work)
    }

    /// The square is as large as a metacell.
    pub fn import(&mut self, kernel: &dyn CubeKernel, store: &Store, square: Id) -> Result<Kept, Unwind> {
        let tops = self.with_room(|Self { faces, links, scale, .. }| {
            Ok(links.import(store, &mut faces.open().writer(), Medium::Cells(kernel), &[square], scale.level)?)
        })?;
        Ok(self.keep(tops[0]))
    }

    pub fn export(&mut self, kernel: &dyn CubeKernel, store: &mut Store, Kept(metacell): Kept) -> Result<Id> {
        let top = self.kept[metacell as usize];
        Ok(self.links.export(store, self.faces.open(), Medium::Cells(kernel), &[top], self.scale.level)?[0])
    }

    /// What a tick makes of some metacells, alone in empty space.
    pub fn tick(
        &mut self,
        kernel: &dyn CubeKernel,
        metacells: Neighbourhood<Kept>,
        watch: &Watch<'_>,
    ) -> Result<Tick<Kept>, Unwind> {
        if let Some(&known) = self.ticks.get(&metacells) {
            return Ok(known);
        }
        let Tick { centre, histories } = self.with_room(|runs| {
            let tops = metacells.map(|row| row.map(|Kept(metacell)| runs.kept[metacell as usize]));
            let job = Job { medium: Medium::Cells(kernel), watch: watch.inner(), renumberings: 0 };
            let worker = &mut Worker::new(&job, runs.faces.open().writer(), &|| ());
            patch::run(worker, kernel, runs.scale, tops)
        })?;
        let tick = Tick { centre: self.keep(centre), histories: histories.map(|history| self.keep(history)) };
        self.ticks.insert(metacells, tick);
        Ok(tick)
    }

    fn keep(&mut self, face: Face) -> Kept {
        *self.names.entry(face).or_insert_with(|| {
            self.kept.push(face);
            Kept(self.kept.len() as u32 - 1)
        })
    }

    /// Runs `work`, which starts again whenever room has been made, until it has enough.
    fn with_room<T>(&mut self, work: impl FnMut(&mut Self) -> Result<T, Unwind>) -> Result<T, Unwind> {
        let mut remedies = [Spare::UsefulMemos, Spare::Nothing].into_iter();
        retry_with_room(self, work, |runs, unwind| {
            if unwind != Unwind::Full {
                return Err(unwind);
            }
            if !runs.faces.grow(1) {
                runs.collect(remedies.next().ok_or(Unwind::Blocked(Obstacle::NoRoom))?);
            }
            Ok(())
        })
    }

    pub fn collect(&mut self, spare: Spare) {
        self.links.work += costs::COLLECTED_ROW * self.faces.row_count() as Work;
        self.faces.collect(&mut self.kept, spare, 1);
        self.links.forget();
        self.names = self.kept.iter().copied().zip((0..).map(Kept)).collect();
    }
}
