package dev.weft.chan;

import dev.weft.Weft;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import dev.weft.support.Failures;
import dev.weft.support.Patience;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A block that owns stages: tasks that turn channels into another channel. It has only those that {@link
 * ReceiveChan#stream} cannot give. However the block ends, its stages are stopped and waited for.
 *
 * <p>When a stage's input ends, the stage delivers all that it has taken and then ends the same way: closed, or failed
 * with the same cause. The channel of a stage that was stopped has failed too, so it never looks finished.
 *
 * <p>Only the block's own task may add stages, which never switches. Any task or thread may receive from them.
 */
public final class Pipeline {
    // Only the owner touches these fields. It reads a stage's results after joining the stage's task.
    private final SchedulerWaiter owner = SchedulerWaiter.current();
    private final List<Stage<?>> stages = new ArrayList<>();
    private @Nullable Consumer<Object> onUndelivered;
    private boolean ended;

    /**
     * The body of a pipeline.
     *
     * @param <X> the checked exception that it may throw
     */
    @FunctionalInterface
    public interface Scope<X extends Exception> {
        /** Adds the stages, and consumes the last. */
        void run(Pipeline pipeline) throws X;
    }

    private Pipeline() {}

    /**
     * Runs the body in the calling task, then stops the stages and waits for their tasks, also if the caller is
     * cancelled. May switch.
     *
     * @throws ChannelFailedException if a stage failed and no receiver was told. If the body threw, this is suppressed
     *     on what it threw
     */
    public static <X extends Exception> void run(Scope<X> scope) throws X {
        Objects.requireNonNull(scope, "the pipeline's body is null: pass the code that adds and consumes its stages");
        Pipeline.<@Nullable Void, X>call(pipeline -> {
            scope.run(pipeline);
            return null;
        });
    }

    /** Like {@link #run}, and returns the body's result. */
    public static <R extends @Nullable Object, X extends Exception> R call(Transform<Pipeline, R, X> body) throws X {
        Objects.requireNonNull(body, "the pipeline's body is null: pass the code that adds and consumes its stages");
        var pipeline = new Pipeline();
        var failures = new ArrayList<Throwable>();
        R result;
        try {
            result = body.apply(pipeline);
        } catch (Throwable thrown) {
            failures.add(thrown);
            pipeline.end(failures);
            throw Failures.<X>rethrow(TaskOwner.combine(failures));
        }
        pipeline.end(failures);
        if (failures.isEmpty()) return result;
        throw Failures.<X>rethrow(TaskOwner.combine(failures));
    }

    /** Like {@link #merge(Collection)}. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final <T> ReceiveChan<T> merge(ReceiveChan<? extends T>... inputs) {
        return merge(Arrays.asList(Objects.requireNonNull(inputs, "the array of channels to merge is null")));
    }

    /**
     * Gives the values of all the inputs as they come, and those of each in order. It ends when they all have, or when
     * one fails. It holds at most one value per input.
     */
    public <T> ReceiveChan<T> merge(Collection<? extends ReceiveChan<? extends T>> inputs) {
        Objects.requireNonNull(inputs, "the collection of channels to merge is null");
        inputs.forEach(Pipeline::requireInput);
        return add(new MergeStage<T>(List.copyOf(inputs)));
    }

    /**
     * Applies the function to each value in a task of its own, and gives the results in the order of the input. It
     * holds at most {@code most} values, running or done. If a call throws or returns null, the results before it are
     * delivered, the calls after it are cancelled, and the channel fails.
     *
     * @throws IllegalArgumentException if {@code most} is below 1
     */
    public <T, R> ReceiveChan<R> map(ReceiveChan<T> input, int most, Transform<? super T, ? extends R, ?> function) {
        Objects.requireNonNull(function, "the function to map with is null");
        return add(new MapStage<T, R>(requireInput(input), requirePositive(most, "a map's limit"), function));
    }

    /**
     * Gives the values in new lists, none of them empty. A batch is offered once it has {@code most} values, or its
     * first has waited for {@code linger}, or the input has ended. Until it is received it goes on filling, so a slow
     * consumer gets full batches. It holds at most one batch.
     *
     * @throws IllegalArgumentException if {@code most} is below 1
     */
    public <T> ReceiveChan<List<T>> batches(ReceiveChan<? extends T> input, int most, Duration linger) {
        Objects.requireNonNull(linger, "the linger is null: pass Duration.ZERO to batch only what is waiting");
        return add(
                new BatchStage<T>(requireInput(input), requirePositive(most, "a batch's size"), Patience.of(linger)));
    }

    /** Like {@link #lines(Reader)}, for UTF-8. */
    public ReceiveChan<String> lines(InputStream source) {
        Objects.requireNonNull(source, "the stream to read lines from is null");
        return lines(new InputStreamReader(source, StandardCharsets.UTF_8));
    }

    /**
     * Gives the lines that {@link java.io.BufferedReader#readLine} would, and fails if a read does. Each read is {@link
     * Weft#abandonable(dev.weft.ValueBody) abandonable}, so a silent source holds up neither the block nor a shutdown.
     *
     * <p>It reads ahead, so nothing else should read the source, even afterwards. It never closes the source. Close the
     * stream or the process beneath a Reader first, since a Reader's own {@code close} waits for an abandoned read.
     */
    public ReceiveChan<String> lines(Reader source) {
        return add(new LineStage(Objects.requireNonNull(source, "the reader to read lines from is null")));
    }

    /**
     * Says what to do with the values that stages have taken from a channel and not delivered, because the block ended
     * early or a map failed. Once the stages have stopped, the handler gets each in the block's task, starting with the
     * last stage's. Of a map it gets the inputs, on which the function may have run. With no handler, their number is
     * logged as a warning.
     */
    public void onUndelivered(Consumer<Object> handler) {
        requireOwner();
        onUndelivered = Objects.requireNonNull(handler, "the handler is null: to drop the values, pass _ -> {}");
    }

    private <R> ReceiveChan<R> add(Stage<R> stage) {
        requireOwner();
        stage.start();
        stages.add(stage);
        return stage.output;
    }

    private void end(List<Throwable> failures) {
        ended = true;
        List<Stage<?>> lastFirst = stages.reversed();
        Stage.stop(lastFirst.stream().map(Stage::task).toList());
        var undelivered = new ArrayList<Object>();
        for (Stage<?> stage : lastFirst) {
            if (stage.unheardFailure() instanceof Throwable failure) failures.add(failure);
            undelivered.addAll(stage.held());
        }
        try {
            if (onUndelivered != null) undelivered.forEach(onUndelivered);
            else if (!undelivered.isEmpty()) warnOf(undelivered.size());
        } catch (Throwable failure) {
            failures.add(failure);
        }
    }

    private void warnOf(int undelivered) {
        LoggerFactory.getLogger("dev.weft")
                .warn(
                        "A pipeline of {} ended, and dropped {} of the values that its stages had taken. Close its input"
                                + " and receive to the end, or say what to do with them in onUndelivered.",
                        owner,
                        undelivered);
    }

    private void requireOwner() {
        if (SchedulerWaiter.current() != owner || ended) {
            throw new IllegalStateException("This pipeline may be changed only by " + owner
                    + ", inside its block: start another with Pipeline.run.");
        }
    }

    private static <C> C requireInput(C input) {
        return Objects.requireNonNull(input, "a stage's input is null: pass the channel that it is to receive from");
    }

    private static int requirePositive(int most, String what) {
        if (most < 1) throw new IllegalArgumentException(what + " must be at least 1, but is " + most);
        return most;
    }
}
