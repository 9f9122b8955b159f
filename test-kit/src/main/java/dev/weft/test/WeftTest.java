package dev.weft.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A JUnit 5 or 6 test whose method is the body of an {@linkplain Explorer exploration}: it runs as a task, under virtual time.
 *
 * <p>The method runs once for each schedule, and again to shrink a failure. Between two runs the {@code @AfterEach} and
 * {@code @BeforeEach} methods are called again, outside the simulation. The test's instance stays the same, so make
 * what a run changes in the method or in a {@code @BeforeEach}, and not in a field's initializer.
 *
 * <p>An {@code InvocationInterceptor} that is declared after this annotation surrounds each run, inside the simulation.
 * One that is declared before it, or on the class, surrounds the whole exploration.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(WeftExtension.class)
public @interface WeftTest {
    /** See {@link Explorer.Options#runs}. The first run keeps first-in, first-out order. */
    int runs() default 1;

    /** See {@link Explorer.Options#preemptive}. */
    boolean preemptive() default false;

    /** See {@link Explorer.Options#eagerTimers}. */
    boolean eagerTimers() default false;

    /** See {@link Explorer.Options#jdkThreads}. */
    boolean jdkThreads() default false;

    /** See {@link Explorer.Options#races}. */
    boolean races() default false;

    /** See {@link Explorer.Options#ignoreRace}: {@code ignoreRace = @Race(type = Name.class, field = "hash")}. */
    Race[] ignoreRace() default {};

    /** See {@link Explorer.Options#allowLeftovers}. */
    boolean allowLeftovers() default false;

    /** See {@link Explorer.Options#stepLimit}. */
    long stepLimit() default Plan.STEP_LIMIT;

    /** A field whose data races are known and harmless. */
    @Documented
    @Target({})
    @Retention(RetentionPolicy.RUNTIME)
    @interface Race {
        /** The class that declares or inherits the field. */
        Class<?> type();

        /** The field's name. */
        String field();
    }
}
