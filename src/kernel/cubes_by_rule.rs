//! Which kernel steps the cubes of a rule.

use super::blocks::Kernel;
use super::cellwise::Method;
use super::cube::CubeKernel;
use super::history_cube::HistoryKernel;

impl Kernel {
    /// Under Larger than Life, cubes would have sides too thick to repeat.
    pub fn for_cubes(&self) -> Option<Box<dyn CubeKernel>> {
        match (&self.history, self.cellwise.as_ref().map(|cellwise| &cellwise.method)) {
            (Some(circuits), _) => Some(Box::new(HistoryKernel::new(circuits))),
            (_, Some(Method::Walk(walker))) => Some(Box::new(walker.clone())),
            (_, Some(Method::Count(_))) => None,
            (None, None) => Some(Box::new(self.clone())),
        }
    }
}
