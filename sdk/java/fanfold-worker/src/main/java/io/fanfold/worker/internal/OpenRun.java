package io.fanfold.worker.internal;

import io.fanfold.worker.FanfoldException;
import io.fanfold.worker.Mode;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What all the tasks of a run have in common. */
final class OpenRun {
    final Executor executor;
    final Fields fields;
    final String id;
    /** Null if a newer server names one that this SDK does not know. */
    final Mode mode;
    /** Null if this worker has none of that name. */
    final Binding binding;

    final long taskTimeoutMillis;
    final boolean hold;
    private final Map<Type, Optional<?>> params = new ConcurrentHashMap<>();

    OpenRun(Executor executor, Fields fields) {
        this.executor = executor;
        this.fields = fields;
        id = fields.text("run");
        mode = Stream.of(Mode.values())
                .filter(known -> known.toString().equals(fields.text("mode")))
                .findAny()
                .orElse(null);
        binding = executor.handlers.get(fields.text("handler"));
        taskTimeoutMillis = fields.has("task_timeout_ms") ? fields.number("task_timeout_ms") : Long.MAX_VALUE;
        hold = fields.flag("hold");
    }

    /** Read once for all the run's tasks. */
    @SuppressWarnings("unchecked")
    <T> T sharedParams(Type type) {
        Optional<?> known = params.get(type);
        if (known == null) {
            known = Optional.ofNullable(ownParams(type));
            params.put(type, known);
        }
        return (T) known.orElse(null);
    }

    /** A copy that no other task sees. */
    <T> T ownParams(Type type) {
        return executor.codec.<T>reader(type).readParams(fields.json("params"), "the parameters");
    }

    <T> T workflowParams(Class<T> type) {
        return executor.codec.<T>reader(type).readParams(fields.json("workflow_params"), "the workflow's parameters");
    }

    <T> T upstream(String node, Class<T> type) {
        Fields results = fields.object("upstream");
        if (!results.names().contains(node)) {
            throw new FanfoldException(
                    "there is no upstream node `" + node + "`. The upstream nodes are " + results.names());
        }
        return readUpstream(results, node, type);
    }

    <T> Map<String, T> upstreamResults(Class<T> type) {
        Fields results = fields.object("upstream");
        Map<String, T> read = new TreeMap<>();
        results.names().forEach(node -> read.put(node, readUpstream(results, node, type)));
        return read;
    }

    private <T> T readUpstream(Fields results, String node, Class<T> type) {
        return executor.codec.<T>reader(type).read(results.json(node), "the result of `" + node + "`");
    }

    Object call(Attempt attempt) throws Exception {
        if (binding == null || mode == null) {
            throw new FanfoldException("this worker has no handler `" + fields.text("handler") + "` for the mode `"
                    + fields.text("mode") + "`");
        }
        return binding.call(attempt);
    }
}
