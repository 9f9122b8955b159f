package dev.weft.hazards;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Weft;
import dev.weft.testing.ForkedJvm;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.MethodModel;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Weft on a JDK that has lost one of the internal methods that each single-carrier backend needs. */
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

    private static ForkedJvm.Result runOn(String backend) {
        return ForkedJvm.of(Program.class)
                .withWeftFlags()
                .flags("--patch-module=java.base=" + patch, "-Dweft.backend=" + backend)
                .run();
    }

    private static void dropMethod(String classFile, String name) throws IOException {
        var original = ClassFile.of().parse(Path.of(URI.create("jrt:/java.base/" + classFile)));
        var drop = ClassTransform.dropping(member ->
                member instanceof MethodModel method && method.methodName().equalsString(name));
        Path changed = patch.resolve(classFile);
        Files.createDirectories(changed.getParent());
        Files.write(changed, ClassFile.of().transformClass(original, drop));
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
