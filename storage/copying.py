"""Copies all rows from one database to another that has the same schema, whichever that is, and no rows."""

from sqlalchemy import Connection, MetaData, Table, bindparam, func, inspect, select, text

from storage.schema import VERSION_TABLE
from storage.tables.campaigns import SHARD_NUMBERS

ROWS_AT_ONCE = 200  # a row of witnesses or of traced calls can have a megabyte


def tables_of(connection: Connection) -> dict[str, Table]:
    """Each comes after those that it refers to."""
    (found := MetaData()).reflect(connection)
    return {table.name: table for table in found.sorted_tables if table.name != VERSION_TABLE}


def copy_rows(source: Connection, target: Connection) -> dict[str, int]:
    """Gives the number of rows in each table. The source must be between transactions.

    It is read as of one moment, while others go on writing.
    """
    sqlite = source.dialect.name == "sqlite"
    source.execute(text("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    originals, tables = tables_of(source), tables_of(target)
    counts = {name: _copy_table(source, originals[name], target, table) for name, table in tables.items()}
    _go_on_counting(target, tables)
    return counts


def _copy_table(source: Connection, original: Table, target: Connection, table: Table) -> int:
    """A row may refer to a later one of its own table, so such a column is filled last."""
    links = [key.parent.name for key in table.foreign_keys if key.column.table is table]
    rows = source.execute(select(original), execution_options={"yield_per": ROWS_AT_ONCE}).mappings()
    count = 0
    for some in rows.partitions(ROWS_AT_ONCE):
        target.execute(table.insert(), [dict(row) | dict.fromkeys(links) for row in some])
        count += len(some)
    for name in links:
        linked = select(original.c.id.label("row"), original.c[name]).where(original.c[name].is_not(None))
        if found := [dict(row) for row in source.execute(linked).mappings()]:
            target.execute(table.update().where(table.c.id == bindparam("row")), found)
    return count


def _go_on_counting(target: Connection, tables: dict[str, Table]) -> None:
    """So that the next id and the next shard's number come after those that were copied."""
    campaigns, shards = tables["campaigns"], tables["shards"]
    last_shard = target.scalar(select(func.max(shards.c.number))) or 0
    if target.dialect.name == "sqlite":
        has_shards = campaigns.c.id.in_(select(shards.c.campaign_id).where(shards.c.number > campaigns.c.planned))
        target.execute(campaigns.update().where(has_shards).values(planned=last_shard))
        return
    if inspect(target).has_sequence(SHARD_NUMBERS.name):  # or the migration that makes it sets it
        target.execute(select(func.setval(SHARD_NUMBERS.name, last_shard + 1, False)))
    for name, table in tables.items():
        if (column := table.autoincrement_column) is not None:
            target.execute(select(func.setval(func.pg_get_serial_sequence(name, column.name), func.max(column))))
