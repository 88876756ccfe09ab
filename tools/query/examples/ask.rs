//! Answers a query from made-up facts: `cargo run --example ask 'facts { value > 4 }'`

use std::sync::Arc;
use std::time::SystemTime;

use bunraku_model::{Result, Value};
use bunraku_query::{Database, Factsets, Shelf, table};

fn main() -> Result<()> {
    let shelf = Shelf::default();
    let node = |(name, cores): (&str, i64)| {
        shelf.facts(name, "production", [("cores", &Value::from(cores))])
    };
    let nodes = [("db1", 32), ("web1", 4), ("web2", 8)].map(node);
    let facts = Arc::new(Factsets::new(nodes.into_iter().collect::<Result<Vec<_>>>()?));

    let query = std::env::args().nth(1).unwrap_or_else(|| "facts[sum(value)] {}".to_owned());
    let answer = Database::new([], SystemTime::now()).answer(&query, &|| Ok(facts.clone()))?;
    print!("{}", table(&answer.rows));
    Ok(())
}
