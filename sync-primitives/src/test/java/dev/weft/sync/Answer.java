package dev.weft.sync;

import dev.weft.ValueBody;

/** An {@link Actor} that computes a value. */
public final class Answer<T> extends Actor {
    private volatile T value;

    private Answer() {}

    public static <T> Answer<T> ask(ValueBody<T, ?> body) {
        var answer = new Answer<T>();
        answer.launch(() -> answer.value = body.call());
        return answer;
    }

    /** Starts an actor, and returns once it is parked. */
    public static <T> Answer<T> parkAsking(ValueBody<T, ?> body) {
        Answer<T> answer = ask(body);
        answer.assertParked();
        return answer;
    }

    /** Waits for the end, which must be a normal one, and returns the value. */
    public T value() {
        join();
        return value;
    }
}
