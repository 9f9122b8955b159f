package dev.weft.examples.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The JSON that clients send and get. */
final class OrderJson {
    private static final Gson GSON =
            new GsonBuilder().setStrictness(Strictness.STRICT).create();
    private static final String SAMPLE = "Send one like {\"item\": \"tea\", \"quantity\": 2}.";

    private OrderJson() {}

    static Order read(UUID id, byte[] body) throws Refusal {
        if (!(parse(body) instanceof JsonObject fields)) {
            throw new Refusal(400, "The body must be a JSON object. " + SAMPLE);
        }
        for (String name : fields.keySet()) {
            if (!Set.of("item", "quantity").contains(name)) {
                throw new Refusal(400, "An order has no field \"" + name + "\". " + SAMPLE);
            }
        }
        return new Order(id, item(fields), quantity(fields));
    }

    private static JsonElement parse(byte[] body) throws Refusal {
        try {
            return GSON.fromJson(
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString(), JsonElement.class);
        } catch (CharacterCodingException _) {
            throw new Refusal(400, "The body is not UTF-8.");
        } catch (JsonParseException _) {
            throw new Refusal(400, "The body is not valid JSON. " + SAMPLE);
        }
    }

    private static String item(JsonObject fields) throws Refusal {
        String item = fields.get("item") instanceof JsonPrimitive value && value.isString() ? value.getAsString() : "";
        // An escape can spell half of a surrogate pair, which could not be sent back.
        boolean isText = !item.isBlank() && UTF_8.newEncoder().canEncode(item);
        if (isText && item.codePointCount(0, item.length()) <= Order.LONGEST_ITEM) return item;
        throw new Refusal(400, "The item must be a text of 1 to " + Order.LONGEST_ITEM + " characters.");
    }

    private static int quantity(JsonObject fields) throws Refusal {
        if (fields.get("quantity") instanceof JsonPrimitive value
                && value.isNumber()
                && value.getAsString().matches("[1-9][0-9]{0,8}")
                && value.getAsInt() <= Order.LARGEST_QUANTITY) {
            return value.getAsInt();
        }
        throw new Refusal(400, "The quantity must be a whole number from 1 to " + Order.LARGEST_QUANTITY + ".");
    }

    static String write(Order order) {
        return GSON.toJson(order) + "\n";
    }

    static String write(Refusal refusal) {
        return GSON.toJson(Map.of("error", String.valueOf(refusal.getMessage()))) + "\n";
    }
}
