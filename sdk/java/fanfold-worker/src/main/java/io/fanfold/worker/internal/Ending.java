package io.fanfold.worker.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fanfold.worker.CancelReason;
import io.fanfold.worker.FailForGoodException;
import io.fanfold.worker.FanfoldException;
import io.fanfold.worker.TryLaterException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** How an attempt ended that did not succeed. It is worked out before the lock is taken, since it calls users' code. */
public final class Ending {
    /** The states of an outcome, in the order of their codes. */
    public enum State {
        SUCCEEDED,
        FAILED,
        FAILED_FOR_GOOD,
        TIMED_OUT,
        POSTPONED,
        CANCELLED,
        LOST
    }

    /** Repeats failures in the application's own log. */
    static final Logger LOG = LoggerFactory.getLogger("io.fanfold.worker.Failures");

    private static final Ending HANDED_BACK = new Ending(null, "", null);
    private static final String CUT_SHORT =
            "the worker shut down before the task ended. Its job holds lost tasks, so check what it did before you retry it";
    private static final Duration LONGEST_DELAY = Duration.ofDays(366);
    /** Causes can form a ring. */
    private static final int CAUSES = 20;

    private final State state;
    private final byte[] text;
    private final String errorLine;

    private Ending(State state, String text, String errorLine) {
        this.state = state;
        this.text = text.getBytes(UTF_8);
        this.errorLine = errorLine;
    }

    /** Null for a success. Work that got done counts, also after a stop: doing it again could pay someone twice. */
    static Ending of(Attempt attempt, Throwable thrown) {
        CancelReason reason = attempt.cancelReason;
        if (reason == CancelReason.TASK_TIMED_OUT) {
            long millis = attempt.batch.run.taskTimeoutMillis;
            String timeout = millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
            return failure(attempt, State.TIMED_OUT, "the task timed out after " + timeout, thrown);
        }
        if (thrown == null) {
            return null;
        }
        if (reason == CancelReason.SHUTTING_DOWN) {
            return attempt.batch.run.hold ? failure(attempt, State.FAILED_FOR_GOOD, CUT_SHORT, thrown) : HANDED_BACK;
        }
        if (reason != null) {
            return new Ending(
                    reason == CancelReason.LEASE_ENDED ? State.LOST : State.CANCELLED, reason.description(), null);
        }
        try {
            return failed(attempt, thrown);
        } catch (RuntimeException | Error unprintable) {
            return failure(attempt, State.FAILED, thrown.getClass().getName() + ", whose message cannot be read", null);
        }
    }

    private static Ending failed(Attempt attempt, Throwable thrown) {
        State state = State.FAILED;
        StringBuilder text = new StringBuilder();
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof TryLaterException) {
                Duration delay = Collections.min(Arrays.asList(((TryLaterException) cause).delay(), LONGEST_DELAY));
                return new Ending(State.POSTPONED, Long.toString(delay.isNegative() ? 0 : delay.toMillis()), null);
            }
            state = cause instanceof FailForGoodException ? State.FAILED_FOR_GOOD : state;
            String words = cause instanceof FanfoldException ? String.valueOf(cause.getMessage()) : cause.toString();
            if (text.indexOf(words) < 0) {
                text.append(depth == 0 ? "" : ": ").append(words);
            }
        }
        return failure(attempt, state, text.toString(), thrown);
    }

    private static Ending failure(Attempt attempt, State state, String text, Throwable thrown) {
        StringBuilder line = new StringBuilder(new String(Limits.cut(text.getBytes(UTF_8), Limits.ERROR_BYTES), UTF_8));
        attempt.labels()
                .forEach(
                        (key, value) -> line.append(' ').append(key).append('=').append(value));
        String withTrace = withTrace(line.toString(), thrown);
        LOG.error("{} of job `{}` failed: {}", attempt.taskName(), attempt.job(), line, thrown);
        return new Ending(state, text, withTrace);
    }

    public static String withTrace(String message, Throwable thrown) {
        if (thrown == null) {
            return message;
        }
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return message + '\n' + trace.toString().trim();
    }

    void report(Attempt attempt, ReportStream stream, Lease lease, long now) {
        if (this == HANDED_BACK) {
            stream.handBack(Collections.singletonList(attempt.range()));
            return;
        }
        if (errorLine != null) {
            stream.addLine(attempt, Level.ERROR, lease.serverMillis(now), errorLine.getBytes(UTF_8));
        }
        byte[] kept = Limits.cut(text, Limits.ERROR_BYTES);
        if (kept != text) {
            stream.countCut(attempt);
        }
        stream.addOutcome(
                attempt,
                state.ordinal(),
                lease.serverMillis(attempt.started),
                now - attempt.started,
                kept,
                kept.length);
    }
}
