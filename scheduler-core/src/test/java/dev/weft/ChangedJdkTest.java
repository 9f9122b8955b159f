package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.testing.ForkedJvm;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.MethodModel;
import java.lang.constant.ClassDesc;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Weft on a JDK that has lost an internal method that a single-carrier backend needs, or that behaves otherwise. */
class ChangedJdkTest {
    @TempDir
    static Path patch;

    @BeforeAll
    static void changeTheJdk() throws IOException {
        dropMethod("java/lang/VirtualThread.class", "defaultScheduler");
        dropMethod("jdk/internal/vm/Continuation.class", "getStackTrace");
    }

    @ParameterizedTest
    @ValueSource(strings = {"virtual", "continuation"})
    void startUpFailsWithTheJdksVersionAndOffersThreads(String backend) {
        var result = runOn(backend);

        assertThat(result.stderr())
                .contains(backend + " backend does not know the internals of this JDK, " + Runtime.version())
                .contains("-Dweft.backend=threads");
        assertThat(result.stdout()).isEmpty();
        assertThat(result.status()).isOne();
    }

    @Test
    void theOfferedThreadsBackendWorks() {
        assertThat(runOn("threads")).isEqualTo(new ForkedJvm.Result(0, "ran", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"virtual", "continuation"})
    void anUntestedReleaseThatBehavesIsAccepted(String backend, @TempDir Path untested) throws IOException {
        makeUntested(untested);

        assertThat(runOn(untested, backend)).isEqualTo(new ForkedJvm.Result(0, "ran", ""));
    }

    @Test
    void anUntestedReleaseWithTheRightNamesAndAnotherBehaviourIsRefused(@TempDir Path untested) throws IOException {
        makeUntested(untested);
        replaceMethod(untested, "java/lang/VirtualThread.class", "tryYield", CodeBuilder::return_);
        replaceMethod(
                untested,
                "jdk/internal/vm/Continuation.class",
                "getStackTrace",
                code -> code.iconst_0()
                        .anewarray(ClassDesc.of(StackTraceElement.class.getName()))
                        .areturn());

        assertThat(runOn(untested, "virtual").stderr())
                .contains("virtual backend does not know", "-Dweft.backend=threads", "did not see it: yield unmounts");
        assertThat(runOn(untested, "continuation").stderr())
                .contains("continuation backend does not know", "-Dweft.backend=threads", "shows its frames");
    }

    @Test
    void aTestedReleaseIsSparedTheSelfTest() {
        assumeTrue(Runtime.version().feature() <= 27, "this release is not a tested one");

        var result = ForkedJvm.of(Program.class)
                .withWeftFlags()
                .flags("-verbose:class")
                .run();

        assertThat(result.stdout()).contains(".VirtualEngine ");
        assertThat(result.stdout().contains(".Experiments "))
                .as("only a JDK that unmounts for a class needs an experiment")
                .isEqualTo(Runtime.version().feature() >= 26);
    }

    private static ForkedJvm.Result runOn(String backend) {
        return runOn(patch, backend);
    }

    private static ForkedJvm.Result runOn(Path changes, String backend) {
        return ForkedJvm.of(Program.class)
                .withWeftFlags()
                .flags("--patch-module=java.base=" + changes, "-Dweft.backend=" + backend)
                .run();
    }

    /** Gives the JDK a number that Weft does not know, on the same side of 26, where class waits changed. */
    private static void makeUntested(Path changes) throws IOException {
        int release = Runtime.version().feature() < 26 ? 24 : 99;
        replaceMethod(
                changes,
                "java/lang/Runtime$Version.class",
                "feature",
                code -> code.loadConstant(release).ireturn());
    }

    private static void replaceMethod(Path changes, String classFile, String name, Consumer<CodeBuilder> body)
            throws IOException {
        change(changes, classFile, (type, member) -> {
            if (member instanceof MethodModel method && method.methodName().equalsString(name)) {
                type.withMethodBody(
                        method.methodName(), method.methodType(), method.flags().flagsMask(), body);
            } else {
                type.with(member);
            }
        });
    }

    private static void dropMethod(String classFile, String name) throws IOException {
        var drop = ClassTransform.dropping(member ->
                member instanceof MethodModel method && method.methodName().equalsString(name));
        change(patch, classFile, drop);
    }

    private static void change(Path changes, String classFile, ClassTransform how) throws IOException {
        var original = ClassFile.of().parse(Path.of(URI.create("jrt:/java.base/" + classFile)));
        Path changed = changes.resolve(classFile);
        Files.createDirectories(changed.getParent());
        Files.write(changed, ClassFile.of().transformClass(original, how));
    }

    static final class Program {
        public static void main(String[] args) {
            Weft.run(() -> {
                Weft.go(() -> Weft.sleep(Duration.ofMillis(1))).join();
                System.out.print("ran");
            });
        }
    }
}
