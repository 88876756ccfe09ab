//! Inputs and the snapshots that pin each stage.
