//! The statements of one commit. They come in few shapes, so that the database keeps them prepared.

use std::{convert::Infallible, sync::LazyLock};

use quick_cache::sync::Cache;
use sea_orm::{
    ColumnTrait, DbBackend, EntityName, EntityTrait, IdenStatic, Iterable, ModelTrait, QueryFilter, QueryTrait,
    Statement, Value,
    sea_query::{ArrayType, Expr, ExprTrait, Func, Query, extension::postgres::PgFunc},
};

use crate::upsert::{Column, Merge, ROWS_PER_STATEMENT, without_rows};

/// The table, its changing columns and what happens to them, and the number of rows unless they come as arrays.
type Shape = (&'static str, Vec<&'static str>, Merge, Option<usize>);

/// Building the text of a statement costs more than running it.
static TEXTS: LazyLock<Cache<Shape, String>> = LazyLock::new(|| Cache::new(512));

pub struct Write {
    pub text: String,
    pub values: Vec<Value>,
}

/// No two of them may touch the same row, since PostgreSQL runs them as one statement and in any order.
pub struct Writes {
    backend: DbBackend,
    pub all: Vec<Write>,
}

impl Writes {
    pub fn new(backend: DbBackend) -> Self {
        Self { backend, all: Vec::new() }
    }

    pub fn push(&mut self, statement: &impl QueryTrait) {
        let Statement { sql, values, .. } = statement.build(self.backend);
        self.all.push(Write { text: sql, values: values.map(|values| values.0).unwrap_or_default() });
    }

    /// Of a row that is already there, only the `changing` columns are written.
    pub fn upsert<M: ModelTrait>(&mut self, rows: impl IntoIterator<Item = M>, changing: &[Column<M>]) {
        self.insert(&Vec::from_iter(rows), changing, Merge::Replace);
    }

    /// To a row that is already there, the `counters` are added.
    pub fn sum<M: ModelTrait>(&mut self, rows: &[M], counters: &[Column<M>]) {
        self.insert(rows, counters, Merge::Add);
    }

    pub fn delete<E: EntityTrait>(&mut self, column: E::Column, ids: &[i64]) {
        if self.backend == DbBackend::Sqlite {
            for ids in ids.chunks(ROWS_PER_STATEMENT) {
                self.push(&E::delete_many().filter(column.is_in(ids.iter().copied())));
            }
        } else if !ids.is_empty() {
            let ids = array(ids.iter().copied().map(Value::from).collect());
            self.push(&E::delete_many().filter(Expr::col(column).eq(PgFunc::any(ids))));
        }
    }

    /// PostgreSQL gets an array for each column. SQLite gets rows, in pieces of a few sizes.
    fn insert<M: ModelTrait>(&mut self, mut rows: &[M], changing: &[Column<M>], merge: Merge) {
        while !rows.is_empty() {
            let size = (self.backend == DbBackend::Sqlite).then(|| match rows.len().min(ROWS_PER_STATEMENT) {
                size @ 8.. => 1 << size.ilog2(),
                size => size,
            });
            let (piece, rest) = rows.split_at(size.unwrap_or(rows.len()));
            let values = match size {
                Some(_) => piece.iter().flat_map(|row| Column::<M>::iter().map(|column| row.get(column))).collect(),
                None => {
                    Column::<M>::iter().map(|column| array(piece.iter().map(|row| row.get(column)).collect())).collect()
                }
            };
            self.all.push(Write { text: text::<M::Entity>(changing, merge, size), values });
            rows = rest;
        }
    }
}

fn array(values: Vec<Value>) -> Value {
    Value::Array(values.first().map_or(ArrayType::BigInt, Value::array_type), Some(Box::new(values)))
}

fn text<E: EntityTrait>(changing: &[E::Column], merge: Merge, rows: Option<usize>) -> String {
    let build = || {
        let (mut insert, placeholders) =
            (without_rows::<E>(changing, merge), || E::Column::iter().map(|_| Expr::val(0)));
        let Some(rows) = rows else {
            let columns = Query::select().exprs(placeholders().map(|array| Func::cust("unnest").arg(array))).take();
            return DbBackend::Postgres.build(insert.select_from(columns).expect("an array for each column")).sql;
        };
        DbBackend::Sqlite.build(insert.values_from_panic((0..rows).map(|_| placeholders()))).sql
    };
    let shape = (EntityName::table_name(&E::default()), changing.iter().map(IdenStatic::as_str).collect(), merge, rows);
    let Ok(text) = TEXTS.get_or_insert_with(&shape, || Ok::<_, Infallible>(build()));
    text
}
