//! The record of what a piece of work read.
//!
//! Whoever answers a question about the outside calls [`note`] with the [`Read`] and a [`Digest`]
//! of the answer. The work that runs on the same thread under [`Ledger::record`] then has it in its
//! [`Reads`]. A hit in a [`Once`] or a [`Memo`] counts as the reads that filled it. If every read
//! still has its answer, which [`Changes`] tells, the work would give the same result again.
//!
//! ```
//! use bunraku_reads::{Changes, Digest, Ledger, Once, Read, note};
//!
//! let (ledger, motd) = (Ledger::default(), Once::default());
//! let work = || {
//!     *motd.get_or_init(|| {
//!         note(Read::File("/motd"), || Digest::of(b"hello"));
//!         "hello"
//!     })
//! };
//! ledger.record(work);
//! let (_, reads) = ledger.record(work);
//! assert_eq!(reads.list(), [Read::File("/motd".to_owned())]);
//! assert!(!Changes::new(|_| Some(Digest::of(b"hello"))).reach(&reads));
//! assert!(Changes::new(|_| Some(Digest::of(b"bye"))).reach(&reads));
//! ```

mod changes;
mod ledger;
mod memo;
mod read;
mod recall;
mod record;
mod recording;
mod trace;

pub use changes::Changes;
pub use ledger::Ledger;
pub use memo::{Memo, Once};
pub use read::{Digest, Read};
pub use recall::Recall;
pub use record::Reads;
pub use recording::{Tap, note, note_name, traced};
pub use trace::Trace;
