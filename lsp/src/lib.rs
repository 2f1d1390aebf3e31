//! The language server of waypath.
