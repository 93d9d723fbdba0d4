package io.fanfold.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.fanfold.example.ExampleApplication;
import io.fanfold.worker.FanfoldClient;
import io.fanfold.worker.FanfoldException;
import io.fanfold.worker.Json;
import io.fanfold.worker.Run;
import io.fanfold.worker.Trigger;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.ReflectionUtils;

/** The example application against a real server. */
@Timeout(120)
class StarterTest {
    private static final Duration WAIT = Duration.ofSeconds(60);

    private static Server server;
    private static String key;
    private static ConfigurableApplicationContext application;
    private static FanfoldClient client;

    @BeforeAll
    static void start(@TempDir Path data) throws IOException {
        server = new Server(data);
        key = server.register("shop");
        server.call("PUT", "/apps/shop/jobs/tree", "{'handler':'tree','mode':'map_reduce','description':'edited'}");
        application = instance(
                "--fanfold.name=first",
                "--fanfold.labels.zone=east",
                "--fanfold.logs.exclude=io.fanfold.example.Chain");
        client = application.getBean(FanfoldClient.class);
    }

    @AfterAll
    static void stop() throws InterruptedException {
        application.close();
        server.stop();
    }

    private static ConfigurableApplicationContext instance(String... settings) {
        return new SpringApplicationBuilder(ExampleApplication.class, Probes.class)
                .properties("fanfold.key=" + key, "spring.main.banner-mode=off")
                .run(Stream.concat(Stream.of("--fanfold.url=" + server.url), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static Run run(Trigger trigger) {
        return client.await(client.trigger(trigger).id(), WAIT);
    }

    private static void until(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(10);
        }
    }

    /** By reflection, since Boot 4 moved the interface. */
    private static String health(ConfigurableApplicationContext of) {
        Object indicator = of.getBean("fanfoldHealthIndicator");
        return ReflectionUtils.invokeMethod(
                        ReflectionUtils.findMethod(indicator.getClass().getInterfaces()[0], "health"), indicator)
                .toString();
    }

    private static int count(String where) {
        return application
                .getBean(JdbcTemplate.class)
                .queryForObject("SELECT COUNT(*) FROM invoice WHERE " + where, Integer.class);
    }

    private static void assertHolds(String part, Object whole) {
        assertTrue(whole.toString().contains(part), whole::toString);
    }

    @Test
    void thisPassRunsOnTheVersionsThatItIsFor() {
        assertEquals(System.getProperty("expected.boot"), SpringBootVersion.getVersion());
        assertEquals(
                SpringBootVersion.getVersion().startsWith("2."),
                System.getProperty("java.version").startsWith("1.8."));
    }

    @Test
    void anExceptionIsFoundBySearchingError() {
        assertEquals(210, run(Trigger.of("orders")).result(Integer.class));
        Run run = run(Trigger.of("orders").params(Json.parse("{\"fail\":[10]}")));
        assertEquals("failed 200", run.state() + " " + run.result(Json.class));
        JsonNode lines = server.get("/runs/" + run.id() + "/logs?q=ERROR").get("items");
        assertEquals(1, lines.size());
        assertEquals(run.id() + "-10", lines.at("/0/subtask").asText());
        assertHolds("/ by zero order=id_10 户名=CUS0010\n", lines.at("/0/message").asText());
        assertHolds("at io.fanfold.example.Orders.process", lines);
        assertEquals(
                20,
                server.get("/runs/" + run.id() + "/logs?q=settling")
                        .get("items")
                        .size());
    }

    @Test
    void transactionsHoldForHandlerBeansAndForMethods() {
        assertHolds("after the delete", run(Trigger.of("halfDone")).error());
        assertEquals(1000, count("TRUE"));
        application.getBean(JdbcTemplate.class).update("UPDATE invoice SET amount = -1 WHERE id = 1000");
        Run run = run(Trigger.of("invoices").businessDate(LocalDate.of(2025, 3, 20)));
        assertEquals("failed 40545.00", run.state() + " " + run.result(BigDecimal.class));
        assertEquals(900, count("paid_on = DATE '2025-03-20'"));
    }

    @Test
    void jobsAreDeclaredUnlessTheyExistAndARefusalShowsInTheHealth() throws InterruptedException {
        assertEquals(3, run(Trigger.of("add")).result(Integer.class));
        JsonNode job = server.get("/apps/shop/jobs/add");
        assertEquals("12h 9", job.findPath("every").asText() + " " + job.findPath("priority"));
        assertEquals(100, run(Trigger.of("tree")).result(Integer.class));
        assertEquals(
                "edited",
                server.get("/apps/shop/jobs/tree").findPath("description").asText());
        until(() -> health(application).contains("broken="));
        assertTrue(health(application).startsWith("UP"));
        assertEquals("Etc/GMT-8", Declaration.ianaName(ZoneId.of("GMT+08:00")));
    }

    @Test
    void aMethodRunsOnceForEachShard() {
        JsonNode shares = server.get("/runs/" + run(Trigger.of("cities")).id() + "/subtasks");
        assertEquals(Arrays.asList("北京", "上海"), shares.findValuesAsText("result"));
    }

    @Test
    void theChainPassesItsResultsOnAndAnExcludedLoggerStaysOut() {
        run(Trigger.of("chain-a"));
        server.call(
                "PUT",
                "/apps/shop/workflows/chain",
                "{'nodes':[{'name':'a','job':'chain-a'},{'name':'b','job':'chain-b','after':['a']},{'name':'c','job':'chain-c','after':['b']}]}");
        String id = server.call("POST", "/apps/shop/workflows/chain/runs", "{}")
                .get("id")
                .asText();
        JsonNode last = server.get("/workflow-runs/" + id + "?wait=60s").at("/nodes/2");
        assertEquals(520, last.get("result").asInt());
        assertEquals(
                0,
                server.get("/runs/" + last.get("run").asText() + "/logs")
                        .get("items")
                        .size());
    }

    @Test
    void theClientKeepsKeysAndPassesRefusalsOn() {
        Trigger trigger =
                Trigger.of("add").params(Arrays.asList(9007199254740992L, 1)).idempotencyKey("once");
        assertEquals(client.trigger(trigger).id(), run(trigger).id());
        assertEquals(9007199254740993L, run(trigger).result(Long.class));
        assertHolds("absent", assertThrows(FanfoldException.class, () -> client.trigger("absent")));
        for (String id : Arrays.asList("no id", "ffffffffffffffff", "1")) {
            assertHolds("there is no run", assertThrows(FanfoldException.class, () -> client.run(id)));
        }
    }

    @Test
    void aStopCallsTheKillHook() throws InterruptedException {
        String id = client.trigger("stubborn").id();
        Probes.STARTED.acquire();
        assertFalse(client.run(id).hasEnded());
        server.call("POST", "/runs/" + id + "/stop", "{}");
        assertEquals("stopped", client.await(id, WAIT).state());
    }

    @Test
    void shutdownWaitsForRunningTasksWhileTheDatabaseIsStillThere() throws InterruptedException {
        ConfigurableApplicationContext second = instance("--fanfold.name=second");
        String id = server.call("POST", "/apps/shop/jobs/stubborn/runs", "{'routing':{'workers':['second']}}")
                .get("id")
                .asText();
        Probes.STARTED.acquire();
        Thread closing = new Thread(second::close);
        closing.start();
        until(() ->
                server.get("/apps/shop/workers").findValuesAsText("draining").contains("true"));
        Probes.RELEASED.release();
        closing.join();
        assertEquals(1000, client.await(id, WAIT).result(Integer.class));
        assertHolds("\"zone\":\"east\"", server.get("/apps/shop/workers"));
    }

    @Test
    void aWrongKeyShowsInTheHealthAndFailsTheClient() {
        try (ConfigurableApplicationContext refused = instance("--fanfold.key=wrong")) {
            assertHolds(
                    "its key is not known",
                    assertThrows(
                            FanfoldException.class,
                            () -> refused.getBean(FanfoldClient.class).trigger("add")));
            assertHolds("DOWN {state=REFUSED", health(refused));
        }
    }

    @Test
    void aCaFileThatCannotBeReadStopsTheStart() {
        assertHolds(
                "absent.crt",
                NestedExceptionUtils.getMostSpecificCause(
                        assertThrows(RuntimeException.class, () -> instance("--fanfold.ca-file=absent.crt"))));
    }

    @Test
    void aMissingKeyStopsTheStartUnlessFanfoldIsOff() {
        assertHolds(
                "fanfold.key",
                NestedExceptionUtils.getMostSpecificCause(
                        assertThrows(RuntimeException.class, () -> instance("--fanfold.key="))));
        try (ConfigurableApplicationContext off = instance("--fanfold.key=", "--fanfold.enabled=false")) {
            assertFalse(off.containsBean("fanfoldHealthIndicator"));
            assertHolds(
                    "turned off",
                    assertThrows(
                            FanfoldException.class,
                            () -> off.getBean(FanfoldClient.class).trigger("add")));
        }
    }
}
