package dev.weft.internal.report;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes JSON as it goes, so that a large trace is never one string. The output is pure ASCII, and safe inside an HTML
 * script element too.
 */
public final class JsonWriter {
    /** Writes one element of an array. */
    @FunctionalInterface
    interface ElementWriter<T> {
        void write(T element) throws IOException;
    }

    private final Appendable out;
    private final String nextObject;
    private boolean afterValue;

    private JsonWriter(Appendable out, String nextObject) {
        this.out = out;
        this.nextObject = nextObject;
    }

    static JsonWriter onOneLine(Appendable out) {
        return new JsonWriter(out, "{");
    }

    /** Returns a writer that gives each object in an array its own line. */
    public static JsonWriter withLineBreaks(Appendable out) {
        return new JsonWriter(out, "\n{");
    }

    public JsonWriter beginObject() throws IOException {
        return open(afterValue ? nextObject : "{");
    }

    public JsonWriter endObject() throws IOException {
        return close('}');
    }

    public JsonWriter beginArray() throws IOException {
        return open("[");
    }

    public JsonWriter endArray() throws IOException {
        return close(']');
    }

    /** Begins a member. Names are our own, and need no escaping. */
    public JsonWriter name(String name) throws IOException {
        return open('"' + name + "\":");
    }

    /** Leaves the member out if there is no text. */
    public JsonWriter member(String name, @Nullable String text) throws IOException {
        return text == null ? this : name(name).value(text);
    }

    public JsonWriter member(String name, long number) throws IOException {
        return name(name).value(number);
    }

    /** Leaves the member out unless it is true. */
    public JsonWriter flag(String name, boolean set) throws IOException {
        return set ? name(name).value(true) : this;
    }

    public JsonWriter value(@Nullable String text) throws IOException {
        return literal(text == null ? "null" : quote(text));
    }

    public JsonWriter values(List<String> texts) throws IOException {
        return array(texts, this::value);
    }

    <T> JsonWriter array(List<T> elements, ElementWriter<T> writer) throws IOException {
        beginArray();
        for (T element : elements) writer.write(element);
        return endArray();
    }

    JsonWriter value(boolean truth) throws IOException {
        return literal(Boolean.toString(truth));
    }

    public JsonWriter value(long number) throws IOException {
        return literal(Long.toString(number));
    }

    /** Writes a value that is JSON already. */
    public JsonWriter literal(String value) throws IOException {
        open(value);
        afterValue = true;
        return this;
    }

    private JsonWriter open(String text) throws IOException {
        if (afterValue) out.append(',');
        out.append(text);
        afterValue = false;
        return this;
    }

    private JsonWriter close(char bracket) throws IOException {
        out.append(bracket);
        afterValue = true;
        return this;
    }

    private static String quote(String text) {
        var quoted = new StringBuilder().append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') quoted.append('\\').append(c);
            else if (c >= ' ' && c <= '~' && c != '<' && c != '>' && c != '&') quoted.append(c);
            else quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
        }
        return quoted.append('"').toString();
    }
}
