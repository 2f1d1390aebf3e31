//! The messages that waypath adds to the protocol. docs/lsp-protocol.md describes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Location, Range, TextDocumentIdentifier, Url};

pub(crate) const PREVIEW: &str = "waypath/preview";
pub(crate) const SHOW_PREVIEW: &str = "waypath.showPreview";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Basis {
    Written,
    Saved,
    Generated,
}

impl Basis {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Written => "written",
            Self::Saved => "saved",
            Self::Generated => "generated",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Coverage {
    pub(crate) basis: Basis,
    pub(crate) tests: usize,
    pub(crate) covered: usize,
    pub(crate) total: usize,
    pub(crate) summary: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CoverageParams {
    pub(crate) uri: Url,
    pub(crate) version: i32,
    pub(crate) models: Vec<ModelCoverage>,
}

impl Notification for CoverageParams {
    type Params = Self;
    const METHOD: &'static str = "waypath/coverage";
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ModelCoverage {
    pub(crate) name: String,
    pub(crate) range: Range,
    pub(crate) coverage: Coverage,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PreviewParams {
    pub(crate) text_document: TextDocumentIdentifier,
}

#[derive(Serialize)]
pub(crate) struct Preview {
    pub(crate) version: i32,
    pub(crate) models: Vec<ModelPreview>,
}

#[derive(Serialize)]
pub(crate) struct ModelPreview {
    #[serde(flatten)]
    pub(crate) summary: ModelCoverage,
    pub(crate) title: String,
    pub(crate) kind: &'static str,
    pub(crate) svg: Option<String>,
    pub(crate) stylesheet: &'static str,
    pub(crate) nodes: BTreeMap<String, Location>,
    pub(crate) edges: BTreeMap<String, Location>,
    pub(crate) cfamt: Vec<Row>,
    pub(crate) tests: Vec<Test>,
    pub(crate) omitted: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Row {
    pub(crate) node: String,
    pub(crate) activity: String,
    pub(crate) predicates: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Test {
    pub(crate) name: String,
    pub(crate) basis: Basis,
    pub(crate) start: Vec<String>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Serialize)]
pub(crate) struct Step {
    pub(crate) action: String,
    pub(crate) expected: Vec<String>,
    pub(crate) nodes: Vec<String>,
    pub(crate) edges: Vec<String>,
}
