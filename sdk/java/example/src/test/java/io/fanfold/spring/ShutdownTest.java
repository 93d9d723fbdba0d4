package io.fanfold.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import io.fanfold.worker.Json;
import io.fanfold.worker.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a real server knows of the tasks that outlast a worker's grace period. */
@Timeout(120)
class ShutdownTest {
    private final Semaphore started = new Semaphore(0);
    private final Semaphore released = new Semaphore(0);

    @Test
    void noTaskIsHandedBackWhileItRunsOrIfItMustNotRunTwice(@TempDir Path data)
            throws IOException, InterruptedException {
        Server server = new Server(data);
        Worker worker = Worker.builder(server.url, server.register("shop"))
                .grace(Duration.ZERO)
                .single("heeds", Void.class, (cx, none) -> {
                    started.release();
                    released.acquire();
                    return null;
                })
                .single("ignores", Void.class, (cx, none) -> {
                    started.release();
                    released.acquireUninterruptibly();
                    return null;
                })
                .build();
        try {
            String plain = start(worker, "plain", "heeds", "reassign");
            String held = start(worker, "held", "heeds", "hold");
            String running = start(worker, "running", "ignores", "hold");
            worker.close();

            assertEquals("waiting", rootOf(server, plain).get("state").asText());
            assertEquals(
                    "failed_for_good",
                    rootOf(server, held).at("/attempts/0/state").asText());
            assertEquals("running", rootOf(server, running).get("state").asText());
        } finally {
            released.release(3);
            server.stop();
        }
    }

    private String start(Worker worker, String job, String handler, String onWorkerLost) throws InterruptedException {
        worker.declare(
                job, Json.parse("{\"handler\":\"" + handler + "\",\"on_worker_lost\":\"" + onWorkerLost + "\"}"));
        String id = worker.client().trigger(job).id();
        started.acquire();
        return id;
    }

    private static JsonNode rootOf(Server server, String run) {
        return server.get("/runs/" + run).get("root");
    }
}
