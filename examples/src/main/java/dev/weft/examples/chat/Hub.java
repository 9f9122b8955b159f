package dev.weft.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.chan.Chan;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The room. One task owns the members, so they need no lock and everyone sees the lines in the same order. That task
 * never waits for a member.
 */
final class Hub {
    interface Member {
        /** Takes a line without waiting. */
        void deliver(byte[] line);
    }

    private sealed interface Event {}

    private record Joined(Member member, String name) implements Event {}

    private record Left(Member member) implements Event {}

    private record Said(String name, String text) implements Event {}

    // Unbuffered, so that once leave returns, the hub is done with every earlier line.
    private final Chan<Event> events = Chan.<Event>unbuffered().named("hub");

    static byte[] encode(String line) {
        return (line + "\n").getBytes(UTF_8);
    }

    void join(Member member, String name) {
        events.send(new Joined(member, name));
    }

    void say(String name, String text) {
        events.send(new Said(name, text));
    }

    void leave(Member member) {
        events.send(new Left(member));
    }

    void close() {
        events.close();
    }

    void run() {
        Set<Member> members = new LinkedHashSet<>();
        for (Event event : events) {
            switch (event) {
                case Joined(Member member, String name) -> {
                    members.add(member);
                    member.deliver(encode("* welcome, " + name + " (" + members.size() + " online)"));
                }
                case Left(Member member) -> members.remove(member);
                case Said(String name, String text) -> {
                    byte[] line = encode(name + ": " + text);
                    for (Member member : members) member.deliver(line);
                }
            }
        }
    }
}
