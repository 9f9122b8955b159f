package dev.weft.internal.runtime;

/** Keeps users' names from changing the layout of a message. */
public final class Text {
    private Text() {}

    /** Returns the name in quotes, on one line, with Java's escapes for quotes and control characters. */
    public static String quote(String name) {
        var quoted = new StringBuilder(name.length() + 2).append('"');
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            switch (c) {
                case '"', '\\' -> quoted.append('\\').append(c);
                case '\n' -> quoted.append("\\n");
                case '\r' -> quoted.append("\\r");
                case '\t' -> quoted.append("\\t");
                default -> {
                    if (breaksLayout(c)) quoted.append(String.format("\\u%04x", (int) c));
                    else quoted.append(c);
                }
            }
        }
        return quoted.append('"').toString();
    }

    private static boolean breaksLayout(char c) {
        boolean separatesOrReorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
        return Character.isISOControl(c) || separatesOrReorders;
    }
}
