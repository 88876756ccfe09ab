//! An embeddable evaluator for Ruby and ERB.
