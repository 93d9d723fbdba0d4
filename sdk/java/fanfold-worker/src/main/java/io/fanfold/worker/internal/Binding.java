package io.fanfold.worker.internal;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.fanfold.worker.Context;
import io.fanfold.worker.FailForGoodException;
import io.fanfold.worker.FanfoldException;
import io.fanfold.worker.Handler;
import io.fanfold.worker.MapHandler;
import io.fanfold.worker.MapReduceHandler;
import io.fanfold.worker.Mode;
import io.fanfold.worker.ShardedHandler;
import io.fanfold.worker.SingleHandler;
import io.fanfold.worker.TaskHandler;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * A handler of any kind, as the steps that the executor calls. Each step calls the handler from outside, so that a proxy around it sees every call.
 */
public final class Binding {
    private interface Step {
        Object call(Attempt cx) throws Exception;
    }

    private interface Root<P> {
        void call(Context cx, P params) throws Exception;
    }

    private static final Step NOTHING = cx -> null;

    public final Mode kind;
    final Handler handler;
    private final Step root;
    private final Step subtask;
    private final Step reduce;

    private Binding(Handler handler, Mode kind, Step root, Step subtask, Step reduce) {
        this.handler = handler;
        this.kind = kind;
        this.root = root;
        this.subtask = subtask;
        this.reduce = reduce;
    }

    public static Binding of(Handler handler, Class<?> target) {
        long kinds = Stream.of(
                        SingleHandler.class,
                        MapHandler.class,
                        MapReduceHandler.class,
                        ShardedHandler.class,
                        TaskHandler.class)
                .filter(kind -> kind.isInstance(handler))
                .count();
        if (kinds != 1) {
            throw new FanfoldException(
                    target.getName()
                            + " must implement exactly one of SingleHandler, MapHandler, MapReduceHandler, ShardedHandler and TaskHandler");
        }
        if (handler instanceof SingleHandler) {
            return single((SingleHandler<?>) handler, types(target, SingleHandler.class)[0]);
        }
        if (handler instanceof MapHandler) {
            return map((MapHandler<?, ?>) handler, types(target, MapHandler.class));
        }
        if (handler instanceof MapReduceHandler) {
            return mapReduce((MapReduceHandler<?, ?, ?>) handler, types(target, MapReduceHandler.class));
        }
        if (handler instanceof ShardedHandler) {
            return sharded((ShardedHandler<?, ?>) handler, types(target, ShardedHandler.class));
        }
        return untyped((TaskHandler) handler, target);
    }

    /** What {@code target} fills in for the type variables of {@code kind}. A lambda fills in none. */
    private static Type[] types(Class<?> target, Class<?> kind) {
        JavaType[] found = TypeFactory.defaultInstance()
                .findTypeParameters(TypeFactory.defaultInstance().constructType(target), kind);
        Type[] types = new Type[kind.getTypeParameters().length];
        Arrays.setAll(
                types,
                index -> index >= found.length
                        ? Object.class
                        : found[index].hasGenericTypes() || found[index].isArrayType()
                                ? found[index]
                                : found[index].getRawClass());
        return types;
    }

    public static <P> Binding single(SingleHandler<P> handler, Type params) {
        Step run = cx -> handler.run(cx, cx.batch.run.<P>ownParams(params));
        return new Binding(handler, Mode.SINGLE, cx -> cx.mode() == Mode.SINGLE ? run.call(cx) : null, run, NOTHING);
    }

    private static <P, T> Binding map(MapHandler<P, T> handler, Type[] types) {
        Step process = cx -> handler.process(cx, cx.<T>payload(types[1]));
        return new Binding(handler, Mode.MAP, root(handler::root, types[0]), process, NOTHING);
    }

    private static <P, T, R> Binding mapReduce(MapReduceHandler<P, T, R> handler, Type[] types) {
        Step process = cx -> handler.process(cx, cx.<T>payload(types[1]));
        Step reduce = cx -> handler.reduce(cx, cx.<R>outcomesOf(types[2]));
        return new Binding(handler, Mode.MAP_REDUCE, root(handler::root, types[0]), process, reduce);
    }

    private static <P, R> Binding sharded(ShardedHandler<P, R> handler, Type[] types) {
        Step reduce = cx -> handler.reduce(cx, cx.<R>outcomesOf(types[1]));
        Mode kind = handler.kind() == Mode.BROADCAST ? Mode.BROADCAST : Mode.SHARDED;
        return new Binding(
                handler, kind, root(handler::before, types[0]), cx -> handler.process(cx, cx.shard()), reduce);
    }

    /** A root that takes the parameters and has no result. */
    private static <P> Step root(Root<P> root, Type params) {
        return cx -> {
            root.call(cx, cx.batch.run.<P>ownParams(params));
            return null;
        };
    }

    private static Binding untyped(TaskHandler handler, Class<?> target) {
        Mode kind = handler.kind();
        if (!kind.reduces() && overrides(target, "reduce")) {
            throw new FanfoldException(target.getName() + " has a reduce, which its kind `" + kind
                    + "` would leave out. Return MAP_REDUCE from kind()");
        }
        // A share's code must not run once more as the root.
        return new Binding(
                handler,
                kind,
                cx -> cx.mode().hasShares() ? null : handler.process(cx),
                handler::process,
                handler::reduce);
    }

    private static boolean overrides(Class<?> target, String method) {
        return Stream.of(target.getMethods())
                .anyMatch(found -> found.getName().equals(method)
                        && found.getDeclaringClass() != TaskHandler.class
                        && Arrays.equals(found.getParameterTypes(), new Class<?>[] {Context.class}));
    }

    Object call(Attempt cx) throws Exception {
        if (cx.isRoot()) {
            checkMode(cx.mode());
            return root.call(cx);
        }
        return (cx.isSubtask() ? subtask : reduce).call(cx);
    }

    /** Refuses a job whose mode would leave a step of the handler out, or ask for one that it lacks. */
    private void checkMode(Mode mode) {
        if (mode == kind || (mode.hasShares() && !kind.handlerMaps())) {
            return;
        }
        String choices = kind.handlerMaps()
                ? "`" + kind + "`"
                : (kind == Mode.SINGLE ? "`single` or " : "") + "`broadcast` or `sharded`";
        throw new FailForGoodException(
                "the handler " + describe() + ", but the job's mode is `" + mode + "`. Choose the mode " + choices);
    }

    private String describe() {
        switch (kind) {
            case SINGLE:
                return "neither maps nor reduces";
            case MAP:
                return "maps and has no reduce";
            case MAP_REDUCE:
                return "maps and reduces";
            default:
                return "works on shares that the server makes";
        }
    }
}
