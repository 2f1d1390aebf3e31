//! The planner on models with known answers.
