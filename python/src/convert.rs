//! Numbers, errors and arguments between Rust and Python, and calls that Ctrl-C can stop.

use std::error::Error as _;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use macrolife::{CancelToken, Error, ErrorKind, Int, Limits, Options, Point, Rect};
use num_bigint::BigInt;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt};

/// How often a long call looks for Ctrl-C.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Python picks the subclass by the number, and adds that and the file's name to the message.
fn os_error(error: &Error, cause: &std::io::Error) -> PyErr {
    let name = if cause.kind() == std::io::ErrorKind::IsADirectory { "EISDIR" } else { "EIO" };
    let by_name = || Python::attach(|py| py.import("errno")?.getattr(name)?.extract::<i32>()).ok();
    let number = cause.raw_os_error().or_else(by_name);
    let message = error.message().replace(&format!(" (os error {})", number.unwrap_or(0)), "");
    let file = error.file().map(|file| file.as_os_str().to_owned());
    // Windows has numbers of its own, which Python takes as a fourth argument and otherwise ignores.
    PyOSError::new_err((number, message, file, cause.raw_os_error()))
}

pub fn raise(error: Error) -> PyErr {
    let cause = error.source().and_then(|source| source.downcast_ref::<std::io::Error>());
    match (error.kind(), cause) {
        (_, Some(cause)) => os_error(&error, cause),
        (ErrorKind::Memory, _) => PyMemoryError::new_err(error.to_string()),
        (ErrorKind::Deadline, _) => PyTimeoutError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// A Python integer of any size, or a float that is one, such as 1e6.
pub struct Integer(pub Int);

impl<'py> FromPyObject<'_, 'py> for Integer {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        /// Far more than the 10,000 digits that the library takes.
        const MOST_BITS: u64 = 1 << 19;
        if let Ok(small) = object.extract::<i64>() {
            return Ok(Self(small.into()));
        }
        if let Ok(float) = object.cast::<PyFloat>() {
            return float.value().try_into().map(Self).map_err(raise);
        }
        let number: BigInt = object.extract()?;
        if number.bits() > MOST_BITS {
            return Err(PyValueError::new_err("the number is too large"));
        }
        Ok(Self(Int::from_le_bytes(&number.to_signed_bytes_le())))
    }
}

impl<'py> IntoPyObject<'py> for Integer {
    type Target = PyInt;
    type Output = Bound<'py, PyInt>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match i64::try_from(&self.0) {
            Ok(small) => Ok(small.into_pyobject(py)?),
            Err(_) => BigInt::from_signed_bytes_le(&self.0.to_le_bytes()).into_pyobject(py),
        }
    }
}

/// The integer that a count such as 1e6 stands for.
#[pyfunction]
pub fn whole_number(number: Integer) -> Integer {
    number
}

/// An [`Integer`] that is not negative and fits in 64 bits.
pub struct Natural(pub u64);

impl<'py> FromPyObject<'_, 'py> for Natural {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        object.extract::<Integer>()?.into_pyobject(object.py())?.extract().map(Self)
    }
}

/// Any two integers, such as a tuple, a list or a row of an array.
pub fn point([x, y]: [Integer; 2]) -> Point {
    Point { x: x.0, y: y.0 }
}

pub fn state(number: Integer) -> PyResult<u8> {
    u8::try_from(&number.0).map_err(|_| PyValueError::new_err(format!("{} is not a cell state", number.0)))
}

pub fn rect([left, top, width, height]: [Integer; 4]) -> Rect {
    Rect::new(left.0, top.0, width.0, height.0)
}

/// The value of one of the library's enums that a name stands for.
pub fn named<T: FromStr<Err = Error>>(name: &str) -> PyResult<T> {
    name.parse().map_err(raise)
}

/// Pulls a count into the range of `u32`, so that the library's own limits name what is wrong with it.
pub fn count(number: Integer) -> u32 {
    u32::try_from(&number.0).unwrap_or(if number.0 < 0 { 0 } else { u32::MAX })
}

/// The keywords that say how cells are read or made.
#[derive(Default)]
pub struct Source<'a> {
    pub rule: Option<&'a str>,
    /// A folder of rule files.
    pub rules: Option<PathBuf>,
    pub limits: Limits,
}

impl Source<'_> {
    pub fn options(&self) -> Options {
        let options = self.rules.iter().fold(Options::new().limits(self.limits.clone()), Options::rules);
        self.rule.into_iter().fold(options, Options::rule_name)
    }
}

pub fn limits(memory: Option<Natural>, threads: Option<usize>) -> Limits {
    memory.into_iter().map(|bytes| bytes.0).fold(Limits::new().threads(threads.unwrap_or(0)), Limits::memory)
}

pub fn deadline(time_limit: Option<f64>) -> PyResult<Option<Instant>> {
    let limit = time_limit
        .map(Duration::try_from_secs_f64)
        .transpose()
        .map_err(|error| PyValueError::new_err(format!("time_limit: {error}")))?;
    Ok(limit.and_then(|limit| Instant::now().checked_add(limit)))
}

/// Runs `work` on another thread, without the GIL, under limits that Ctrl-C cancels.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    limits: &Limits,
    work: impl FnOnce(Limits) -> Result<T, Error> + Send,
) -> PyResult<T> {
    watched(py, limits, |_| Ok(()), work)
}

/// The same, and calls `watch` at each look for Ctrl-C. An exception from that cancels the work too.
pub fn watched<T: Send>(
    py: Python<'_>,
    limits: &Limits,
    watch: impl Fn(Python<'_>) -> PyResult<()> + Sync,
    work: impl FnOnce(Limits) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let token = CancelToken::new();
    let limits = limits.clone().cancel_token(token.clone());
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            std::thread::Builder::new().spawn_scoped(scope, move || drop(sender.send(work(limits))))?;
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(outcome) => return outcome.map_err(raise),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals().and_then(|()| watch(py)))
                        .inspect_err(|_| token.cancel())?,
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyValueError::new_err("the engine's thread ended early"));
                    }
                }
            }
        })
    })
}
