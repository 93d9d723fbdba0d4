package io.fanfold.worker.internal;

import io.fanfold.worker.FanfoldException;
import io.fanfold.worker.WorkerState;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLSocketFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The worker's tie to the server. It has threads of its own, so that no handler can starve the heartbeat. */
public final class Link {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final int VERSION = 1;
    private static final long FIRST_PAUSE_MILLIS = 20;
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private final List<URI> addresses;
    private final String key;
    /** Null for the JVM's trust store. */
    private final SSLSocketFactory trust;

    private final Header description;
    private final Executor executor;
    private final String session = UUID.randomUUID().toString();
    private final LoadGauge gauge = new LoadGauge();
    private final Thread thread = new Thread(this::stayConnected, "fanfold-link");
    private volatile WorkerState state = WorkerState.CONNECTING;
    private volatile String problem;
    private volatile boolean closed;
    private volatile Connection connection;

    public Link(String url, String key, Path caFile, Header description, Executor executor) {
        this.addresses = socketAddresses(url);
        this.key = key == null ? "" : key.trim();
        this.trust = caFile == null ? null : Trust.only(caFile);
        this.description = description;
        this.executor = executor;
        if (!this.key.matches("\\p{Graph}+")) {
            throw new FanfoldException("the worker key is empty, or holds characters that no key has");
        }
    }

    static List<URI> socketAddresses(String consoles) {
        List<URI> addresses = new ArrayList<>();
        for (String console : (consoles == null ? "" : consoles.trim()).split("[,，;；\\s]+(?=.)")) {
            addresses.add(socketAddress(console.replaceFirst("[,，;；]$", "")));
        }
        return addresses;
    }

    static URI socketAddress(String console) {
        String typed = console.trim();
        if (!typed.matches("(?i)https?://[^/?#].*")) {
            throw new FanfoldException(
                    "the server's address must start with http:// or https:// and a host, but it is “" + typed + "”");
        }
        String base = typed.substring("http".length()).replaceFirst("^S", "s").replaceFirst("/*([?#].*)?$", "");
        try {
            return new URI("ws" + base + "/api/v1/worker").parseServerAuthority();
        } catch (URISyntaxException error) {
            throw new FanfoldException("“" + typed + "” is not a server's address: " + error.getReason(), error);
        }
    }

    /** The thread keeps a program alive that has nothing else to do. */
    public void start() {
        gauge.start();
        thread.setDaemon(false);
        thread.start();
    }

    public void join() throws InterruptedException {
        thread.join();
    }

    public void close() {
        closed = true;
        Connection current = connection;
        if (current != null) {
            current.end("the worker has stopped");
        }
        LockSupport.unpark(thread);
    }

    public WorkerState state() {
        return closed && state != WorkerState.REFUSED ? WorkerState.CLOSED : state;
    }

    public String problem() {
        return problem;
    }

    private void stayConnected() {
        long pause = FIRST_PAUSE_MILLIS;
        long failures = 0;
        while (!closed && state != WorkerState.REFUSED) {
            long opened = executor.now();
            // A frozen server accepts a connection and says nothing, so at first the next is tried soon.
            boolean hurry = addresses.size() > 1 && failures++ < 2L * addresses.size();
            if (serveConnection(hurry) && executor.now() - opened > LONGEST_PAUSE_MILLIS * 1000) {
                pause = FIRST_PAUSE_MILLIS;
                failures = 0;
            }
            Collections.rotate(addresses, -1);
            LockSupport.parkNanos(
                    TimeUnit.MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(pause / 2, pause)));
            pause = Math.min(LONGEST_PAUSE_MILLIS, 2 * pause);
        }
        gauge.stop();
    }

    /** Returns whether the server welcomed the worker. */
    private boolean serveConnection(boolean hurry) {
        URI address = addresses.get(0);
        Connection current = new Connection(address, key, trust, executor, gauge);
        connection = current;
        try {
            if (!closed && current.shakeHands(this::hello, hurry)) {
                problem = null;
                state = WorkerState.CONNECTED;
                LOG.info("The worker is connected to {}", address);
                current.serve();
            }
        } catch (InterruptedException | RuntimeException | OutOfMemoryError error) {
            current.end(error.toString());
        }
        boolean wasWelcomed = state == WorkerState.CONNECTED;
        executor.inbound.disconnected();
        noteEnd(current);
        return wasWelcomed;
    }

    private void noteEnd(Connection ended) {
        if (ended.wasRefused()) {
            problem = "the server refused the worker: " + ended.reason();
            state = WorkerState.REFUSED;
            LOG.error("The worker has stopped, since {}", problem);
            executor.halt(problem);
            return;
        }
        state = WorkerState.CONNECTING;
        if (!closed && !ended.reason().equals(problem)) {
            problem = ended.reason();
            LOG.warn("The worker is waiting for the server at {}: {}", addresses.get(0), problem);
        }
    }

    private Header hello() {
        return new Header()
                .json("version", VERSION)
                .text("session", session)
                .json("last_seq", executor.locked(() -> executor.stream.lastSeq))
                .json("worker", description)
                .json("load", gauge.read())
                .json("draining", executor.isDraining())
                .as("hello");
    }
}
