package dev.weft.tracing;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads traces with a strict parser that shares no code with the tracer. */
final class TraceFiles {
    static final Gson JSON = new GsonBuilder().setStrictness(Strictness.STRICT).create();
    private static final String DATA_START = "<script type=\"application/json\" id=\"trace\">";

    private TraceFiles() {}

    static JsonObject parse(String json) {
        return JSON.fromJson(json, JsonObject.class);
    }

    static String dataOfPage(Path page) {
        String html = read(page);
        int start = html.indexOf(DATA_START) + DATA_START.length();
        return html.substring(start, html.indexOf("</script", start));
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String resource(String name) throws IOException {
        try (InputStream in = TraceFiles.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
