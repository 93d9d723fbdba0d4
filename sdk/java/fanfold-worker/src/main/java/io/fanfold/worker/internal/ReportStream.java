package io.fanfold.worker.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.slf4j.event.Level;

/** The worker's numbered reports, kept until the server acknowledges them. */
final class ReportStream {
    // As the stream fills, maps wait, then no task starts, then log lines are dropped, and last ERROR lines too.
    private static final int MAPS_WAIT = 4 * Limits.MB;
    private static final int TASKS_WAIT = 8 * Limits.MB;
    private static final int LINES_DROP = 30 * Limits.MB;
    private static final int ERRORS_DROP = 32 * Limits.MB;

    /** Fixed-width records that begin with task, attempt, a code and a time, and a text for each. */
    private static final class Table {
        final Bytes records = new Bytes();
        final Bytes texts = new Bytes();
        int rows;

        int bytes() {
            return records.size + texts.size;
        }
    }

    /** The log lines and outcomes of one run that have no number yet. */
    private static final class Gathering {
        final Table logs = new Table();
        final Table outcomes = new Table();
        int cut;
        int dropped;
    }

    private final NavigableMap<Long, byte[]> reports = new TreeMap<>();
    private final Map<String, Gathering> gathering = new LinkedHashMap<>();
    long acked;
    long lastSeq;
    /** Outcomes and lines that the connection has not been offered yet. */
    int gathered;
    /** The number of the latest outcomes or hand-back. */
    private long lastRelease;

    private long bytes;
    /** Nothing may follow the goodbye. */
    private boolean closed;

    boolean admitsMaps() {
        return bytes < MAPS_WAIT;
    }

    boolean admitsTasks() {
        return bytes < TASKS_WAIT;
    }

    boolean admitsLine(Level level) {
        return bytes < (level == Level.ERROR ? ERRORS_DROP : LINES_DROP);
    }

    /** Whether the server may still count on a task that the worker has let go. */
    boolean owesTasks() {
        return acked < lastRelease;
    }

    boolean isGathering() {
        return !gathering.isEmpty();
    }

    /** Returns the report's number. */
    long push(Header report, Bytes... columns) {
        if (closed) {
            return Long.MAX_VALUE;
        }
        byte[] message = new Header()
                .json("seq", lastSeq + 1)
                .json("report", report)
                .as("report")
                .encode(columns);
        reports.put(++lastSeq, message);
        bytes += message.length;
        return lastSeq;
    }

    void close() {
        push(new Header().as("goodbye"));
        closed = true;
    }

    void handBack(List<Range> tasks) {
        for (int start = 0; start < tasks.size(); start += Limits.BATCH_ITEMS) {
            seal();
            List<Range> part = tasks.subList(start, Math.min(tasks.size(), start + Limits.BATCH_ITEMS));
            lastRelease = push(new Header().json("tasks", part).as("hand_back"));
        }
    }

    void addOutcome(Attempt attempt, int state, long startMillis, long micros, byte[] text, int length) {
        Table outcomes = gathering(attempt).outcomes;
        addRow(outcomes, attempt, state, startMillis, text, length);
        outcomes.records.writeLong(micros);
        bytes += Long.BYTES;
        sealIfFull(outcomes);
    }

    void addLine(Attempt attempt, Level level, long millis, byte[] text) {
        byte[] kept = Limits.cut(text, Limits.LOG_LINE_BYTES);
        if (kept != text) {
            countCut(attempt);
        }
        Table logs = gathering(attempt).logs;
        // SLF4J numbers TRACE to ERROR in tens.
        addRow(logs, attempt, level.toInt() / 10, millis, kept, kept.length);
        sealIfFull(logs);
    }

    void countCut(Attempt attempt) {
        gathering(attempt).cut++;
    }

    void countDropped(Attempt attempt) {
        Gathering run = gathering(attempt);
        run.dropped = Math.max(run.dropped, run.dropped + 1);
    }

    private void addRow(Table table, Attempt attempt, int code, long millis, byte[] text, int length) {
        bytes -= table.bytes();
        table.records.writeInt((int) attempt.task());
        table.records.writeInt(attempt.attempt());
        table.records.write(code);
        table.records.writeLong(millis);
        table.texts.write(text, 0, length);
        table.texts.endEntry();
        table.rows++;
        bytes += table.bytes();
        gathered++;
    }

    private void sealIfFull(Table table) {
        if (table.rows >= Limits.BATCH_ITEMS || table.bytes() >= Limits.BATCH_BYTES) {
            seal();
        }
    }

    private Gathering gathering(Attempt attempt) {
        return gathering.computeIfAbsent(attempt.runId(), run -> new Gathering());
    }

    /** Numbers all that has gathered. A run's lines go before its outcomes. */
    void seal() {
        gathering.forEach((run, of) -> {
            bytes -= of.logs.bytes() + of.outcomes.bytes();
            if (of.logs.rows > 0 || of.cut > 0 || of.dropped > 0) {
                push(
                        new Header()
                                .text("run", run)
                                .json("cut", of.cut)
                                .json("dropped", of.dropped)
                                .as("logs"),
                        of.logs.records,
                        of.logs.texts);
            }
            if (of.outcomes.rows > 0) {
                lastRelease =
                        push(new Header().text("run", run).as("outcomes"), of.outcomes.records, of.outcomes.texts);
            }
        });
        gathering.clear();
    }

    void acknowledge(long seq) {
        while (acked < Math.min(seq, lastSeq)) {
            bytes -= reports.remove(++acked).length;
        }
    }

    /** One that has not been acknowledged. */
    byte[] report(long seq) {
        return reports.get(seq);
    }
}
