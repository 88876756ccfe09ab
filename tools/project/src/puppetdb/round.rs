//! The answers of one round.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use bunraku_eval::puppetdb::Reply;
use bunraku_eval::reads::{Changes, Digest, Read};
use bunraku_model::catalog::write_value;
use bunraku_model::{Result, Value};
use bunraku_query::{Cache, Database, Factsets};
use rustc_hash::FxHashMap;

use super::Member;

pub(super) type LoadFacts<'a> = &'a (dyn Fn() -> Result<Arc<Factsets>> + Sync);

pub(super) struct Round {
    database: Database,
    secrets: FxHashMap<String, Arc<[String]>>,
    answers: Cache<String, Answered>,
}

pub(super) struct Answered {
    pub(super) reply: Arc<Reply>,
    pub(super) depends_on_catalogs: bool,
}

impl Round {
    /// The round after the one that left these members.
    pub(super) fn new(members: &BTreeMap<String, Member>, now: SystemTime) -> Round {
        let catalogs = members.values().filter_map(|member| member.catalog.clone());
        let secrets = members.iter().filter(|(_, member)| !member.secrets.is_empty());
        Round {
            database: Database::new(catalogs, now),
            secrets: secrets.map(|(name, member)| (name.clone(), member.secrets.clone())).collect(),
            answers: Cache::default(),
        }
    }

    /// Each query is answered once. This fails only if `facts` does.
    pub(super) fn answer(&self, query: &str, facts: LoadFacts) -> Result<Arc<Answered>> {
        self.answers.get(query.to_owned(), || {
            let lacks_facts = std::cell::Cell::new(false);
            let facts = || facts().inspect_err(|_| lacks_facts.set(true));
            let (rows, sources, depends_on_catalogs) = match self.database.answer(query, &facts) {
                Ok(answer) => (Ok(answer.rows), answer.sources, answer.depends_on_catalogs),
                Err(error) if lacks_facts.get() => return Err(error),
                Err(error) => (Err(error), Vec::new(), false),
            };
            let mut text = Vec::new();
            match &rows {
                Ok(rows) => write_value(&mut text, rows),
                Err(error) => text.extend(error.message.bytes()),
            }
            let secrets = sources.iter().filter_map(|node| self.secrets.get(node.as_str()));
            let secrets: BTreeSet<_> = secrets.flat_map(|secrets| secrets.iter()).collect();
            let secrets = secrets.into_iter().map(Value::from).collect();
            let reply = Arc::new(Reply { rows, secrets, digest: Digest::of(&text) });
            Ok(Answered { reply, depends_on_catalogs })
        })
    }

    pub(super) fn digest(&self, query: &str, facts: LoadFacts) -> Digest {
        self.answer(query, facts).map(|answered| answered.reply.digest).unwrap_or_default()
    }

    /// Tells which compiles would get other answers in this round.
    pub(super) fn changes<'a>(&'a self, facts: LoadFacts<'a>) -> Changes<'a> {
        Changes::new(move |read| match read {
            Read::Query(query) => Some(self.digest(query, facts)),
            _ => None,
        })
    }
}
