package dev.weft.stress.model;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.stress.model.LockSubject.Side;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import java.util.List;
import java.util.function.Supplier;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/** Every random program does on every backend what the sequential model does. */
@PropertyDefaults(edgeCases = EdgeCasesMode.NONE, afterFailure = AfterFailureMode.RANDOM_SEED)
@AddLifecycleHook(value = ModelProperties.Seeded.class, propagateTo = PropagationMode.ALL_DESCENDANTS)
public class ModelProperties {
    static final String SEED = "weft.stress.seed";
    static final String PROGRAMS = "weft.stress.programs";

    /** Takes the seed and the number of programs from system properties. The defaults are the quick slice. */
    static final class Seeded implements AroundPropertyHook {
        @Override
        public PropertyExecutionResult aroundProperty(PropertyLifecycleContext context, PropertyExecutor property) {
            context.attributes().setSeed(System.getProperty(SEED, "1"));
            context.attributes().setTries(Integer.getInteger(PROGRAMS, 30));
            return property.execute();
        }
    }

    @Property
    void channelsAndSelectMatchTheModel(
            @ForAll("capacities") List<Integer> capacities, @ForAll("channel") List<Step<ChannelSubject.Op>> program) {
        check(() -> new ChannelSubject(capacities), program);
    }

    @Property
    void mutexMatchesTheModel(@ForAll("mutex") List<Step<LockSubject.Op>> program) {
        check(() -> new LockSubject(new Mutex()), program);
    }

    @Property
    void rwMutexMatchesTheModel(@ForAll("rwMutex") List<Step<LockSubject.Op>> program) {
        check(() -> new LockSubject(new RWMutex()), program);
    }

    @Property
    void semaphoreMatchesTheModel(@ForAll("semaphore") List<Step<SemaphoreSubject.Op>> program) {
        check(SemaphoreSubject::new, program);
    }

    @Property
    void waitGroupMatchesTheModel(@ForAll("waitGroup") List<Step<WaitGroupSubject.Op>> program) {
        check(WaitGroupSubject::new, program);
    }

    @Property
    void condMatchesTheModel(@ForAll("cond") List<Step<CondSubject.Op>> program) {
        check(CondSubject::new, program);
    }

    @Property
    void parkingSpotMatchesTheModel(@ForAll("parkingSpot") List<Step<ParkingSpotSubject.Op>> program) {
        check(ParkingSpotSubject::new, program);
    }

    private static <O> void check(Supplier<Subject<O>> subject, List<Step<O>> program) {
        for (Backend backend : Backend.values()) {
            try {
                Scheduler.builder().backend(backend).run(() -> new Director<>(subject.get()).play(program));
            } catch (AssertionError mismatch) {
                throw new AssertionError("on " + backend + ", " + mismatch.getMessage(), mismatch);
            }
        }
    }

    @Provide
    Arbitrary<List<Integer>> capacities() {
        return Arbitraries.of(0, 0, 1, 2, 3, Integer.MAX_VALUE).list().ofSize(ChannelSubject.CHANNELS);
    }

    @Provide
    Arbitrary<List<Step<ChannelSubject.Op>>> channel() {
        return Programs.of(ChannelSubject.operations());
    }

    @Provide
    Arbitrary<List<Step<LockSubject.Op>>> mutex() {
        return Programs.of(LockSubject.operations(Side.WRITE));
    }

    @Provide
    Arbitrary<List<Step<LockSubject.Op>>> rwMutex() {
        return Programs.of(LockSubject.operations(Side.values()));
    }

    @Provide
    Arbitrary<List<Step<SemaphoreSubject.Op>>> semaphore() {
        return Programs.of(SemaphoreSubject.operations());
    }

    @Provide
    Arbitrary<List<Step<WaitGroupSubject.Op>>> waitGroup() {
        return Programs.of(WaitGroupSubject.operations());
    }

    @Provide
    Arbitrary<List<Step<CondSubject.Op>>> cond() {
        return Programs.of(CondSubject.operations());
    }

    @Provide
    Arbitrary<List<Step<ParkingSpotSubject.Op>>> parkingSpot() {
        return Programs.of(ParkingSpotSubject.operations());
    }
}
