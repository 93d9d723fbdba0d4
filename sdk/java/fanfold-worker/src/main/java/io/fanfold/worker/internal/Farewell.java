package io.fanfold.worker.internal;

import io.fanfold.worker.CancelReason;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a worker leaves. */
public final class Farewell {
    private static final Logger LOG = LoggerFactory.getLogger(Farewell.class);
    /** How long a leaving worker waits for the server to confirm its last reports. */
    private static final Duration CONFIRMATION = Duration.ofSeconds(10);

    private final Executor executor;
    private boolean drained;

    Farewell(Executor executor) {
        this.executor = executor;
    }

    /** Takes nothing new, lets running tasks go on for {@code grace}, and cancels the rest. */
    public synchronized void drain(Duration grace) {
        if (drained) {
            return;
        }
        drained = true;
        LOG.info("The worker is draining");
        executor.change(() -> {
            executor.draining = true;
            executor.stream.seal();
            executor.stream.push(new Header().as("draining"));
            executor.handBack(executor.queue.removeIf(waiting -> true));
            executor.outbound.offer();
        });
        waitFor(grace, executor::isIdle);
        executor.change(() -> executor.slots.cancel(attempt -> CancelReason.SHUTTING_DOWN));
        if (!waitFor(Duration.ofNanos(Executor.CANCEL_GRACE * 1000), executor::isIdle)) {
            LOG.warn(
                    "A handler ignores its interrupt. Its task is not handed back, and waits for the worker's lease to end");
        }
    }

    /** A goodbye hands back all that the worker holds, so it is left out while a handler still runs. */
    public void sayGoodbye() {
        long last = executor.locked(() -> {
            executor.stream.seal();
            if (executor.isIdle()) {
                executor.stream.close();
            }
            executor.outbound.offer();
            return executor.stream.lastSeq;
        });
        BooleanSupplier isNeedless = () -> !executor.connected && !executor.stream.owesTasks();
        if (!waitFor(
                CONFIRMATION, () -> executor.stream.acked >= last || executor.halted || isNeedless.getAsBoolean())) {
            LOG.warn("The server did not confirm the worker's last reports, so their tasks may run again");
        }
    }

    private boolean waitFor(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        boolean wasInterrupted = Thread.interrupted();
        while (!executor.locked(condition::getAsBoolean)
                && Duration.ofNanos(System.nanoTime() - start).compareTo(limit) < 0) {
            LockSupport.parkNanos(Watch.TICK_NANOS);
            wasInterrupted |= Thread.interrupted();
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
        return executor.locked(condition::getAsBoolean);
    }
}
