package io.fanfold.worker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fanfold.worker.CancelReason;
import io.fanfold.worker.CancelledException;
import io.fanfold.worker.Context;
import io.fanfold.worker.FailForGoodException;
import io.fanfold.worker.Mode;
import io.fanfold.worker.Outcomes;
import io.fanfold.worker.Shard;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.BaseStream;
import org.slf4j.event.Level;

/** One execution of a task. It is the only object that the executor makes for a subtask that succeeds. */
public final class Attempt implements Context {
    final Batch batch;
    final int index;
    final long started;
    volatile CancelReason cancelReason;
    /** Set under the executor's lock, so that nothing follows the outcome into the stream. */
    boolean ended;
    /** Guarded by the executor's lock. */
    int droppedLines;
    /** Not sent yet. Guarded by this. */
    private Header progress;
    /** Null until the handler maps. */
    volatile Mapping mapping;

    Attempt(Batch batch, int index, long started) {
        this.batch = batch;
        this.index = index;
        this.started = started;
    }

    Executor executor() {
        return batch.run.executor;
    }

    long task() {
        return batch.tasks.first + index;
    }

    boolean isSubtask() {
        return task() != Range.ROOT && task() != Range.REDUCE;
    }

    Range range() {
        return batch.range(index, index + 1);
    }

    /** The fields by which a report names this attempt. */
    Header header() {
        return new Header().text("run", runId()).json("task", task()).json("attempt", attempt());
    }

    private <T> Codec.Reader<T> reader(Type type) {
        return executor().codec.reader(type);
    }

    /** Whether a line of that logger belongs in the task's log. */
    public boolean keeps(String logger, Level level) {
        return executor().logs.keeps(logger, level) && !Ending.LOG.getName().equals(logger);
    }

    @Override
    public String runId() {
        return batch.run.id;
    }

    @Override
    public String subtaskId() {
        return isSubtask() ? runId() + '-' + task() : null;
    }

    @Override
    public String job() {
        return batch.run.fields.text("job");
    }

    @Override
    public Mode mode() {
        return batch.run.mode;
    }

    @Override
    public LocalDate businessDate() {
        return LocalDate.parse(batch.run.fields.text("business_date"));
    }

    @Override
    public Instant scheduledAt() {
        return Instant.ofEpochMilli(batch.run.fields.number("scheduled_at"));
    }

    @Override
    public <T> T params(Class<T> type) {
        return params((Type) type);
    }

    @Override
    public <T> T params(Type type) {
        return batch.run.sharedParams(type);
    }

    @Override
    public <T> T workflowParams(Class<T> type) {
        return batch.run.workflowParams(type);
    }

    @Override
    public <T> T upstream(String node, Class<T> type) {
        return batch.run.upstream(node, type);
    }

    @Override
    public <T> Map<String, T> upstreamResults(Class<T> type) {
        return batch.run.upstreamResults(type);
    }

    @Override
    public <T> Optional<T> lastResult(Class<T> type) {
        checkCancelled();
        Message answer = executor()
                .questions
                .askAndWait(new Header().text("run", runId()).as("last_result"), Questions.FOREVER);
        return readIfPresent(answer.fields.json("value"), type, "the last result");
    }

    private <T> Optional<T> readIfPresent(String json, Class<T> type, String what) {
        return "null".equals(json)
                ? Optional.empty()
                : Optional.ofNullable(this.<T>reader(type).read(json, what));
    }

    @Override
    public boolean isRoot() {
        return task() == Range.ROOT;
    }

    @Override
    public String taskName() {
        return isSubtask() ? batch.names.name(index) : isRoot() ? "root" : "reduce";
    }

    @Override
    public Map<String, String> labels() {
        return isSubtask() ? batch.labels.labels(index) : Collections.emptyMap();
    }

    @Override
    public <T> T payload(Class<T> type) {
        return payload((Type) type);
    }

    @Override
    public <T> T payload(Type type) {
        return isSubtask() ? this.<T>reader(type).read(batch.payloads, index, "the payload") : null;
    }

    @Override
    public Shard shard() {
        if (!isSubtask() || !mode().hasShares()) {
            return new Shard(0, 1, null);
        }
        Fields share = Fields.of(batch.payloads.text(index));
        return new Shard(share.number("index"), (int) share.number("total"), share.text("parameter"));
    }

    @Override
    public int attempt() {
        return batch.tasks.attempt;
    }

    @Override
    public String idempotencyKey() {
        return batch.run.fields.text("key_seed") + '-' + task() + '-' + batch.generation;
    }

    @Override
    public void map(Iterable<?> subtasks, String name) {
        mapping().map(name, each -> subtasks.forEach(each));
    }

    @Override
    public void map(BaseStream<?, ?> subtasks, String name) {
        mapping().map(name, each -> {
            // Pushed, since a stream's iterator would hold all of each flatMap in memory.
            try (BaseStream<?, ?> stream = subtasks.sequential()) {
                stream.spliterator().forEachRemaining(each);
            }
        });
    }

    private synchronized Mapping mapping() {
        if (mapping == null) {
            mapping = new Mapping(this);
        }
        return mapping;
    }

    @Override
    public <T> Outcomes<T> outcomes(Class<T> resultType) {
        return outcomesOf(resultType);
    }

    <T> Outcomes<T> outcomesOf(Type resultType) {
        if (task() != Range.REDUCE) {
            throw new FailForGoodException("only a reduce can read outcomes. A task cannot wait for its subtasks");
        }
        return () -> new OutcomeReader<>(this, this.<T>reader(resultType));
    }

    @Override
    public void log(Level level, String text) {
        executor().log(this, level, text);
    }

    @Override
    public synchronized void progress(double fraction, String message) {
        byte[] remark = Limits.cut((message == null ? "" : message).getBytes(UTF_8), Limits.REMARK_BYTES);
        double bounded = Double.isNaN(fraction) ? 0 : Math.max(0, Math.min(1, fraction));
        progress = header().json("fraction", (float) bounded).text("message", new String(remark, UTF_8));
    }

    synchronized Header takeProgress() {
        Header taken = progress;
        progress = null;
        return taken;
    }

    @Override
    public void checkpoint(Object value) {
        if (mapping != null) {
            throw new FailForGoodException(
                    "a task cannot save a checkpoint after it has mapped: a failed attempt's subtasks are discarded, so the next attempt would skip them. Save it before the first map, or map in several levels");
        }
        executor()
                .save(
                        this,
                        header().json("value", executor().codec.text(value, "the checkpoint"))
                                .as("checkpoint"));
    }

    @Override
    public <T> Optional<T> lastCheckpoint(Class<T> type) {
        return readIfPresent(batch.checkpoint, type, "the checkpoint");
    }

    @Override
    public Optional<CancelReason> cancelReason() {
        return Optional.ofNullable(cancelReason);
    }

    @Override
    public void checkCancelled() {
        if (cancelReason != null) {
            throw new CancelledException(cancelReason);
        }
    }

    @Override
    public Runnable carry(Runnable work) {
        return () -> {
            Runnable leave = Current.enter(this);
            try {
                work.run();
            } finally {
                leave.run();
            }
        };
    }

    @Override
    public <T> Callable<T> carry(Callable<T> work) {
        return () -> {
            Runnable leave = Current.enter(this);
            try {
                return work.call();
            } finally {
                leave.run();
            }
        };
    }
}
