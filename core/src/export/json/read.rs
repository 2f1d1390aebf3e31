//! Reads the suites of `generate --format json` and `--save` back as tests.

use std::fmt;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::FORMAT_VERSION;
use crate::coverage::{Given, Script, ScriptStep, Seen, parse_step};
use crate::expr::Value;
use crate::source::{Piece, Span, Text};

/// Why a file holds no suites that can be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    MergeConflict(Span),
    LaterFormat(u64),
    NotOurs,
    Damaged(Text),
}

impl Unreadable {
    pub(crate) fn span(&self) -> Option<Span> {
        match self {
            Self::MergeConflict(span) | Self::Damaged(Text { span, .. }) => Some(*span),
            Self::LaterFormat(_) | Self::NotOurs => None,
        }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MergeConflict(_) => write!(f, "it holds a merge conflict"),
            Self::LaterFormat(version) => {
                write!(f, "it is of format {version}, and this waypath knows formats up to {FORMAT_VERSION}")
            }
            Self::NotOurs => write!(f, "it is not a suite that waypath wrote"),
            Self::Damaged(why) => write!(f, "its JSON is damaged: {}", why.text),
        }
    }
}

pub(crate) struct Stored {
    pub(crate) suites: Vec<StoredSuite>,
}

pub(crate) struct StoredSuite {
    pub(crate) model: String,
    pub(crate) span: Span,
    pub(crate) tests: Vec<Script>,
}

#[derive(Deserialize)]
struct DocumentKeys<'a> {
    format_version: Option<&'a RawValue>,
    #[serde(borrow)]
    suites: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct SuiteKeys<'a> {
    model: String,
    #[serde(borrow)]
    tests: Vec<TestKeys<'a>>,
}

#[derive(Deserialize)]
struct TestKeys<'a> {
    id: &'a RawValue,
    #[serde(borrow)]
    start: Option<&'a RawValue>,
    steps: Vec<&'a RawValue>,
    #[serde(default)]
    stop: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StepKeys {
    event: Option<String>,
    action: Option<String>,
    seq: Option<String>,
    inputs: IndexMap<String, Value>,
    conditions: Vec<String>,
    to: Option<String>,
}

/// Parses `json`, which is borrowed from `file`.
fn parse<'a, T: Deserialize<'a>>(file: Piece<'a>, json: &'a str) -> Result<T, Unreadable> {
    serde_json::from_str(json).map_err(|error| {
        let line = json.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(json);
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        Unreadable::Damaged(Text::new(message, file.of(line.trim()).span))
    })
}

impl Stored {
    pub(crate) fn read(file: Piece<'_>) -> Result<Self, Unreadable> {
        let text = file.text.trim_start_matches('\u{feff}');
        let document: DocumentKeys<'_> = parse(file, text).map_err(|damage| {
            match text
                .lines()
                .find(|line| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)))
            {
                Some(line) => Unreadable::MergeConflict(file.of(line).span),
                None if text.contains("\"format_version\"") => damage,
                None => Unreadable::NotOurs,
            }
        })?;
        let version = document.format_version.and_then(|version| version.get().parse::<u64>().ok());
        let suites = match (version, document.suites) {
            (Some(version), _) if version > FORMAT_VERSION => return Err(Unreadable::LaterFormat(version)),
            (Some(FORMAT_VERSION), Some(suites)) => parse::<Vec<&RawValue>>(file, suites.get())?,
            _ => return Err(Unreadable::NotOurs),
        };
        Ok(Self {
            suites: suites
                .into_iter()
                .map(|suite| read_suite(file, suite.get()))
                .collect::<Result<_, _>>()?,
        })
    }
}

fn read_suite<'a>(file: Piece<'a>, json: &'a str) -> Result<StoredSuite, Unreadable> {
    let keys: SuiteKeys<'_> = parse(file, json)?;
    let tests = keys.tests.iter().map(|test| read_test(file, test)).collect::<Result<_, _>>()?;
    Ok(StoredSuite { model: keys.model, span: file.of(json).span, tests })
}

fn read_test<'a>(file: Piece<'a>, keys: &TestKeys<'a>) -> Result<Script, Unreadable> {
    let span = file.of(keys.id.get()).span;
    let step = |json: &&'a RawValue| read_step(file, json.get());
    Ok(Script {
        name: Some(Text::new(parse::<String>(file, keys.id.get())?, span)),
        span,
        start: Some(keys.start.as_ref().map_or_else(|| Ok(ScriptStep::named("", span)), step)?),
        steps: keys.steps.iter().map(step).collect::<Result<_, _>>()?,
        stops: keys.stop,
        ..Script::default()
    })
}

fn read_step<'a>(file: Piece<'a>, json: &'a str) -> Result<ScriptStep, Unreadable> {
    let (keys, span): (StepKeys, Span) = (parse(file, json)?, file.of(json).span);
    let mut step = match &keys.seq {
        Some(text) => parse_step(Piece { text, span }).map_err(Unreadable::Damaged)?,
        None => ScriptStep::named(keys.event.or(keys.action).unwrap_or_default(), span),
    };
    step.inputs = keys.inputs.iter().map(|(name, value)| Given::new(name, value, span)).collect();
    step.seen = keys.to.map(|to| Box::new(Seen { to, conditions: keys.conditions }));
    Ok(step)
}
