//! Numbers, errors and arguments between Rust and Python, and calls that Ctrl-C can stop.

use std::error::Error as _;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use macrolife::{CancelToken, Error, ErrorKind, Int, Motion, Options, Point, Rect, Theme, Transform};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};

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

/// A Python integer of any size. It travels as bytes, since Python limits decimal conversion.
pub struct Integer(pub Int);

impl<'py> FromPyObject<'_, 'py> for Integer {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(small) = object.extract::<i64>() {
            return Ok(Self(small.into()));
        }
        let number = object.py().import("operator")?.call_method1("index", (object,))?;
        let length = number.call_method0("bit_length")?.extract::<usize>()?.div_ceil(8);
        if length > 1 << 16 {
            return Err(PyValueError::new_err("the number is too large"));
        }
        let bytes: Vec<u8> = number.abs()?.call_method1("to_bytes", (length, "big"))?.extract()?;
        let magnitude = bytes.into_iter().fold(Int::default(), |high, byte| (high << 8) + byte);
        Ok(Self(if number.lt(0)? { -magnitude } else { magnitude }))
    }
}

impl<'py> IntoPyObject<'py> for Integer {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Ok(small) = i64::try_from(&self.0) {
            return Ok(small.into_pyobject(py)?.into_any());
        }
        let (mut rest, mut bytes) = (self.0.abs(), Vec::new());
        while rest > 0 {
            bytes.extend(u64::try_from(&rest % (1u128 << 64)).map_err(raise)?.to_le_bytes());
            rest = rest >> 64;
        }
        let magnitude = py.get_type::<PyInt>().call_method1("from_bytes", (PyBytes::new(py, &bytes), "little"))?;
        if self.0 < 0 { magnitude.neg() } else { Ok(magnitude) }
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

/// The value that a name stands for, or an error that lists the names.
fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        PyValueError::new_err(format!("{what} must be one of {}, not {name:?}", names.join(", ")))
    })
}

pub fn theme(name: &str) -> PyResult<Theme> {
    choose("theme", name, &[("dark", Theme::Dark), ("light", Theme::Light)])
}

pub fn transform(name: &str) -> PyResult<Transform> {
    let only_hexagonal = Transform::HEXAGONAL.into_iter().filter(|transform| !Transform::ALL.contains(transform));
    let transforms: Vec<_> = Transform::ALL.into_iter().chain(only_hexagonal).collect();
    let names: Vec<_> = transforms.iter().map(Transform::to_string).collect();
    let choices: Vec<_> = names.iter().map(String::as_str).zip(transforms).collect();
    choose("the transform", name, &choices)
}

pub fn motion(name: &str) -> PyResult<Motion> {
    choose("camera", name, &[("fixed", Motion::Fixed), ("follow", Motion::Follow), ("grow", Motion::Grow)])
}

/// Pulls a count into the range of `u32`, so that the library's own limits name what is wrong with it.
pub fn count(number: Integer) -> u32 {
    u32::try_from(&number.0).unwrap_or(if number.0 < 0 { 0 } else { u32::MAX })
}

/// The keywords that say which rule cells are under.
#[derive(Default)]
pub struct Rules<'a> {
    pub rule: Option<&'a str>,
    pub rules: Option<PathBuf>,
}

pub fn options(Rules { rule, rules }: Rules<'_>, memory: Option<u64>, threads: Option<usize>) -> Options {
    let mut options = Options::new().threads(threads.unwrap_or(0));
    if let Some(bytes) = memory {
        options = options.memory(bytes);
    }
    if let Some(folder) = rules {
        options = options.rules(folder);
    }
    rule.into_iter().fold(options, Options::rule_name)
}

pub fn deadline(time_limit: Option<f64>) -> PyResult<Option<Instant>> {
    let limit = time_limit
        .map(Duration::try_from_secs_f64)
        .transpose()
        .map_err(|error| PyValueError::new_err(format!("time_limit: {error}")))?;
    Ok(limit.and_then(|limit| Instant::now().checked_add(limit)))
}

/// Runs `work` on another thread, without the GIL, under options that Ctrl-C cancels.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    options: &Options,
    work: impl FnOnce(Options) -> Result<T, Error> + Send,
) -> PyResult<T> {
    watched(py, options, |_| Ok(()), work)
}

/// The same, and calls `watch` at each look for Ctrl-C. An exception from that cancels the work too.
pub fn watched<T: Send>(
    py: Python<'_>,
    options: &Options,
    watch: impl Fn(Python<'_>) -> PyResult<()> + Sync,
    work: impl FnOnce(Options) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let token = CancelToken::new();
    let options = options.clone().cancel_token(token.clone());
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            std::thread::Builder::new().spawn_scoped(scope, move || drop(sender.send(work(options))))?;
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
