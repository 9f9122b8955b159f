package dev.weft.internal.trace;

import dev.weft.internal.report.Json;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes JSON as it goes, so that a large trace is never one string. Each object in an array gets its own line. */
final class JsonStream {
    private final Writer out;
    private boolean afterValue;

    JsonStream(Writer out) {
        this.out = out;
    }

    JsonStream beginObject() throws IOException {
        return open(afterValue ? "\n{" : "{");
    }

    JsonStream endObject() throws IOException {
        return close('}');
    }

    JsonStream beginArray() throws IOException {
        return open("[");
    }

    JsonStream endArray() throws IOException {
        return close(']');
    }

    /** Begins a member. Names are our own, and need no escaping. */
    JsonStream name(String name) throws IOException {
        return open('"' + name + "\":");
    }

    /** Leaves the member out if there is no text. */
    JsonStream member(String name, @Nullable String text) throws IOException {
        return text == null ? this : name(name).value(text);
    }

    JsonStream member(String name, long number) throws IOException {
        return name(name).value(number);
    }

    /** Leaves the member out unless it is true. */
    JsonStream flag(String name, boolean set) throws IOException {
        return set ? name(name).literal("true") : this;
    }

    JsonStream value(String text) throws IOException {
        return literal(Json.quote(text));
    }

    JsonStream values(List<String> texts) throws IOException {
        beginArray();
        for (String text : texts) value(text);
        return endArray();
    }

    JsonStream value(long number) throws IOException {
        return literal(Long.toString(number));
    }

    /** Writes a value that is JSON already. */
    JsonStream literal(String value) throws IOException {
        open(value);
        afterValue = true;
        return this;
    }

    private JsonStream open(String text) throws IOException {
        if (afterValue) out.write(',');
        out.write(text);
        afterValue = false;
        return this;
    }

    private JsonStream close(char bracket) throws IOException {
        out.write(bracket);
        afterValue = true;
        return this;
    }
}
