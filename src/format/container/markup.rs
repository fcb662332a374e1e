//! The tags and fences that forums and Markdown put around a code block.

/// The rest of `text`, if it starts with `prefix` in either case.
pub(crate) fn after<'t>(text: &'t [u8], prefix: &str) -> Option<&'t [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

pub(crate) fn is_fence(text: &[u8]) -> bool {
    text.starts_with(b"```") || text.starts_with(b"~~~")
}

/// Where the first of a forum's opening tags in `line` ends.
pub(crate) fn opening_tag(line: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'[', line).find_map(|start| {
        let rest = after(&line[start..], "[code").filter(|rest| matches!(rest.first(), Some(b']' | b'=' | b' ')))?;
        Some(line.len() - rest.len() + rest.iter().position(|&byte| byte == b']')? + 1)
    })
}

/// Whether a text, or the code block that holds a pattern, ends before `ahead`. Ctrl-Z ends old DOS files.
#[inline]
pub(crate) fn is_end(ahead: &[u8]) -> bool {
    match ahead {
        [] | [0x1a, ..] => true,
        [b'[' | b'`' | b'~', ..] => is_fence(ahead) || after(ahead, "[/code]").is_some(),
        _ => false,
    }
}

/// The lines ahead, trimmed, up to the end of the text or of its code block.
pub(crate) fn block_lines(ahead: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut has_ended = false;
    ahead.split(|&byte| byte == b'\n').map_while(move |line| {
        if has_ended {
            return None;
        }
        let end = (0..line.len()).find(|&at| is_end(&line[at..]));
        has_ended = end.is_some();
        Some(line[..end.unwrap_or(line.len())].trim_ascii())
    })
}

/// The first of those.
pub(crate) fn first_line(ahead: &[u8]) -> &[u8] {
    block_lines(ahead).next().unwrap_or_default()
}
