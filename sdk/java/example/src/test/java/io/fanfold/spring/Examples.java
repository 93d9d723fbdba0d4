package io.fanfold.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.springframework.util.StreamUtils;

/** The examples of the docs, with the address and the token of a test's server in place of the reader's. */
final class Examples {
    private static final Path CHECKOUT = Paths.get("../../..");
    private static final Path FRAMES = Paths.get("src/test/docs");
    private static final Pattern HEADING_OR_EXAMPLE =
            Pattern.compile("(?ms)^#+ (?<heading>[^\n]+)|^ *```(?<language>\\w*)[^\n]*\n(?<text>.*?)^ *```$");

    /** By language, and then by a section such as {@code java-sdk.md: Handlers}. */
    private final Map<String, Map<String, List<String>>> texts = new TreeMap<>();

    Examples(Server server) throws IOException {
        for (Path folder : Arrays.asList(CHECKOUT, CHECKOUT.resolve("docs"))) {
            for (Path page : filesIn(folder, "*.md")) {
                add(
                        page.getFileName(),
                        read(page)
                                .replace("http://127.0.0.1:7420", server.url)
                                .replace("FANFOLD_TOKEN=…", "FANFOLD_TOKEN=" + Server.TOKEN));
            }
        }
    }

    private void add(Path page, String markdown) {
        String section = "";
        for (Matcher found = HEADING_OR_EXAMPLE.matcher(markdown); found.find(); ) {
            if (found.group("heading") != null) {
                section = page + ": " + found.group("heading");
                continue;
            }
            texts.computeIfAbsent(found.group("language"), language -> new TreeMap<>())
                    .computeIfAbsent(section, name -> new ArrayList<>())
                    .add(found.group("text"));
        }
    }

    List<String> in(String section, String language) {
        return texts.get(language).get(section);
    }

    /** Compiles every Java example into {@code folder}, each inside the frame that names its section. */
    void compile(Path folder) throws IOException {
        List<String> arguments =
                new ArrayList<>(Arrays.asList("-parameters", "-proc:none", "-encoding", "UTF-8", "-d", "" + folder));
        Map<String, List<String>> unframed = new TreeMap<>(texts.get("java"));
        for (Path frame : filesIn(FRAMES, "*.java")) {
            StringBuilder source = new StringBuilder();
            for (String line : Files.readAllLines(frame)) {
                boolean namesSection = line.matches(" *// \\S+\\.md: .*");
                List<String> examples =
                        namesSection ? unframed.remove(line.trim().substring(3)) : Arrays.asList(line);
                assertNotNull(examples, "the docs have no Java example for " + line);
                examples.forEach(text -> source.append(text).append('\n'));
            }
            Path file = folder.resolve(frame.getFileName());
            arguments.add(Files.write(file, source.toString().getBytes(UTF_8)).toString());
        }
        assertEquals("[]", unframed.keySet().toString(), "these sections need a frame in " + FRAMES);

        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        assertNotNull(compiler, "the tests need a JDK, not a JRE");
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        assertEquals(0, compiler.run(null, null, errors, arguments.toArray(new String[0])), errors::toString);
    }

    /** Runs it in bash, after the lines that define {@code api}. Returns what it printed. */
    String shell(String script) throws IOException, InterruptedException {
        String signIn = in("rest-api.md: A first run", "sh").get(0);
        ProcessBuilder bash = new ProcessBuilder("bash", "-euo", "pipefail", "-c", signIn + script);
        bash.environment().keySet().retainAll(Arrays.asList("PATH"));
        Process process = bash.redirectErrorStream(true).start();
        String output = StreamUtils.copyToString(process.getInputStream(), UTF_8);
        assertEquals(0, process.waitFor(), output);
        return output;
    }

    private static List<Path> filesIn(Path folder, String glob) throws IOException {
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, glob)) {
            found.forEach(files::add);
        }
        return files;
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8);
    }
}
