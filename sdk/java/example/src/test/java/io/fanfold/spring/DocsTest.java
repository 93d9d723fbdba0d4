package io.fanfold.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fanfold.worker.FanfoldClient;
import io.fanfold.worker.Json;
import io.fanfold.worker.Run;
import io.fanfold.worker.Trigger;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.LocalDate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;

/** The Java examples of the docs, as one application against a real server. */
@Timeout(120)
class DocsTest {
    private static final String FIRST_JOB = "java-sdk.md: A first job with Spring Boot";

    private static Server server;
    private static Examples examples;
    private static Path classes;
    private static ConfigurableApplicationContext application;

    @BeforeAll
    static void followTheFirstSteps(@TempDir Path folder) throws Exception {
        server = new Server(folder);
        examples = new Examples(server);
        classes = Files.createDirectory(folder.resolve("classes"));
        examples.compile(classes);

        JsonNode registered = new ObjectMapper()
                .readTree(examples.shell(examples.in(FIRST_JOB, "sh").get(1)));
        String properties = examples.in(FIRST_JOB, "properties")
                .get(0)
                .replace("the worker key", registered.get("worker_key").asText());
        ClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, DocsTest.class.getClassLoader());
        application = new SpringApplication(new DefaultResourceLoader(loader), loader.loadClass("docs.Shop"))
                .run(Stream.of(properties.split("\n"))
                        .map(line -> "--" + line.trim())
                        .toArray(String[]::new));
    }

    @AfterAll
    static void stop() throws InterruptedException {
        application.close();
        server.stop();
    }

    private static Run run(Trigger trigger) {
        FanfoldClient client = application.getBean(FanfoldClient.class);
        return client.await(client.trigger(trigger).id(), Duration.ofSeconds(60));
    }

    @Test
    void theFirstJobSumsItsOrdersAndLogsItsFailure() throws IOException, InterruptedException {
        assertEquals(210, run(Trigger.of("orders")).result(Integer.class));
        String output = examples.shell(examples.in(FIRST_JOB, "sh").get(2));
        assertTrue(output.matches("(?s).*\"result\":200.*/ by zero order=id_10.*at docs.Orders.process.*"), output);
    }

    @Test
    void aMethodIsDeclaredWithItsSchedule() {
        Run run = run(Trigger.of("closeDay").businessDate(LocalDate.of(2025, 3, 20)));
        assertEquals(20, run.result(Integer.class));
        assertEquals(
                "Asia/Shanghai",
                server.get("/apps/shop/jobs/closeDay").at("/schedule/timezone").asText());
    }

    @Test
    void aRunIsStartedFromCode() {
        Run ended = (Run) application.getBean("startingRuns", Supplier.class).get();
        assertEquals(210, ended.result(Integer.class));
    }

    @Test
    void theTestOfAJobPasses() {
        application.getBean("testingAJob", Runnable.class).run();
    }

    @Test
    void portedHandlersRun() {
        server.call("PUT", "/apps/shop/jobs/settle", "{'handler':'settle','mode':'map_reduce'}");
        assertEquals("0.30", run(Trigger.of("settle")).result(Json.class).toString());
        server.call("PUT", "/apps/shop/jobs/stock", "{'handler':'syncStock','mode':'broadcast'}");
        JsonNode lines = server.get("/runs/" + run(Trigger.of("stock")).id() + "/logs");
        assertEquals("shard 0 of 1", lines.at("/items/0/message").asText());
    }

    @Test
    void aWorkerWithoutSpringServesUntilSigterm() throws IOException, InterruptedException {
        Process worker = new ProcessBuilder(
                        Paths.get(System.getProperty("java.home"), "bin", "java")
                                .toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classes + File.pathSeparator + System.getProperty("java.class.path"),
                        "docs.Standalone",
                        server.register("standalone"))
                .redirectErrorStream(true)
                .redirectOutput(classes.resolve("standalone.log").toFile())
                .start();
        try {
            server.call("PUT", "/apps/standalone/jobs/greet", "{'handler':'greet','params':'Mei'}");
            String id = server.call("POST", "/apps/standalone/jobs/greet/runs", "{}")
                    .get("id")
                    .asText();
            assertEquals(
                    "Hello, Mei",
                    server.get("/runs/" + id + "?wait=100s").get("result").asText());
        } finally {
            worker.destroy();
        }
        assertEquals(143, worker.waitFor());
    }
}
