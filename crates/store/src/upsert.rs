use sea_orm::{
    ConnectionTrait, DbErr, EntityTrait, Iterable, ModelTrait, PrimaryKeyToColumn,
    sea_query::{Expr, ExprTrait, InsertStatement, OnConflict, Query},
};

/// Keeps a statement's parameters far below the database's limit.
pub const ROWS_PER_STATEMENT: usize = 256;

pub type Column<M> = <<M as ModelTrait>::Entity as EntityTrait>::Column;

/// What happens to the changing columns of a row that is already there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Merge {
    Replace,
    Add,
}

/// Inserts a few `rows`. Of a row that is already there, only the `changing` columns are written.
pub async fn upsert<M: ModelTrait>(
    db: &impl ConnectionTrait,
    rows: Vec<M>,
    changing: &[Column<M>],
) -> Result<(), DbErr> {
    let mut insert = without_rows::<M::Entity>(changing, Merge::Replace);
    for row in rows {
        insert.values_panic(Column::<M>::iter().map(|column| row.get(column).into()));
    }
    db.execute(&insert).await.map(drop)
}

pub fn without_rows<E: EntityTrait>(changing: &[E::Column], merge: Merge) -> InsertStatement {
    let mut on_conflict = OnConflict::columns(E::PrimaryKey::iter().map(|key| key.into_column()));
    let sum = |column: E::Column| Expr::col((E::default(), column)).add(Expr::col(("excluded", column)));
    match merge {
        _ if changing.is_empty() => on_conflict.do_nothing(),
        Merge::Replace => on_conflict.update_columns(changing.iter().copied()),
        Merge::Add => on_conflict.values(changing.iter().map(|&column| (column, sum(column)))),
    };
    Query::insert().into_table(E::default()).columns(E::Column::iter()).on_conflict(on_conflict).take()
}
