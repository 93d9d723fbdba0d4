package io.fanfold.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.UUID;

/** A real server on loopback. */
final class Server {
    static final String TOKEN = UUID.randomUUID().toString();

    final String url;
    private final Process process;

    Server(Path data) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                System.getenv().getOrDefault("FANFOLD_BIN", "../../../target/debug/fanfold"),
                "server",
                "--listen",
                "127.0.0.1:0",
                "--data",
                data.resolve("data").toString());
        command.environment().keySet().removeIf(variable -> variable.startsWith("FANFOLD_"));
        command.environment().put("FANFOLD_ADMIN_TOKEN", TOKEN);
        process = command.redirectError(data.resolve("server.log").toFile()).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        url = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))
                .lines()
                .filter(line -> line.contains("listening on "))
                .map(line -> line.substring(line.indexOf("http://")).trim())
                .findFirst()
                .orElseThrow(() -> new IOException("the server did not start"));
    }

    /** Returns the new application's worker key. */
    String register(String application) {
        return call("POST", "/apps", "{'name':'" + application + "'}")
                .get("worker_key")
                .asText();
    }

    JsonNode get(String path) {
        return call("GET", path, null);
    }

    /** Single quotes in {@code body} stand for double ones. A refusal is returned like any other reply. */
    JsonNode call(String method, String path, String body) {
        try {
            HttpURLConnection request = (HttpURLConnection)
                    URI.create(url + "/api/v1" + path).toURL().openConnection();
            request.setRequestMethod(method);
            request.setRequestProperty("Authorization", "Bearer " + TOKEN);
            if (body != null) {
                request.setDoOutput(true);
                request.setRequestProperty("Content-Type", "application/json");
                request.getOutputStream().write(body.replace('\'', '"').getBytes(UTF_8));
            }
            try (InputStream reply =
                    request.getResponseCode() < 400 ? request.getInputStream() : request.getErrorStream()) {
                return new ObjectMapper().readTree(reply);
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    void stop() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }
}
