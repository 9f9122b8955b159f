package dev.weft.examples.hash;

import static dev.weft.examples.Launches.launch;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.examples.ExampleFailure;
import dev.weft.examples.Launcher;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class HashTest {
    private static final String OF_NOTHING = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    private static final String OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    private static final PrintStream NOWHERE = new PrintStream(OutputStream.nullOutputStream());

    @TempDir
    Path directory;

    @OnEveryBackend
    void itPrintsEachRegularFileInOrderAndFollowsNoLink(Backend backend) throws IOException {
        Files.writeString(directory.resolve("z"), "abc");
        Files.createFile(Files.createDirectory(directory.resolve("sub")).resolve("empty"));
        Files.createSymbolicLink(directory.resolve("loop"), directory);
        Files.createSymbolicLink(directory.resolve("dangling"), Path.of("nowhere"));

        var result = launch(backend, "hash", directory + "/");

        assertThat(result.stdout().lines())
                .containsExactly(OF_NOTHING + "  " + directory + "/sub/empty", OF_ABC + "  " + directory + "/z");
        assertThat(result.stderr()).endsWith("hashed 2 files, 3 bytes\n");
        assertThat(result.status()).isZero();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void itAgreesWithSha256sumOnOddNamesAndLargeFiles() throws IOException {
        var random = new Random(1);
        for (String name : new String[] {"a%20b", "back%5Cslash", "caf%C3%A9", "new%0Aline", "1+1", "%2541", "-"}) {
            byte[] content = new byte[random.nextInt(300_000)];
            random.nextBytes(content);
            Files.write(Path.of(URI.create(directory.toUri() + name)), content);
        }
        var reference = new ProcessBuilder("sh", "-c", "find . -type f -exec sha256sum {} +");

        var result = ForkedJvm.of(Launcher.class)
                .withWeftFlags()
                .directory(directory)
                .args("hash", ".")
                .run();

        try (var sha256sum = ForkedJvm.start(reference.directory(directory.toFile()), Duration.ofSeconds(30))) {
            assertThat(result.stdout().lines())
                    .hasSize(7)
                    .containsExactlyInAnyOrderElementsOf(
                            sha256sum.await().stdout().lines().toList());
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aNameThatIsNotTextKeepsItsBytes() throws Exception {
        Files.createFile(Path.of(URI.create(directory.toUri() + "%FF%0D")));
        var out = new ByteArrayOutputStream();

        hash(Backend.VIRTUAL, FileChannel::open, new PrintStream(out));

        assertThat(out.toString(ISO_8859_1)).isEqualTo("\\" + OF_NOTHING + "  " + directory + "/\u00ff\\r\n");
    }

    @Test
    void aMissingDirectoryIsNamed() {
        var result = launch("hash", directory + "/missing");

        assertThat(result.stderr()).isEqualTo("hash: " + directory + "/missing: No such file or directory\n");
        assertThat(result.status()).isEqualTo(1);
    }

    @OnEveryBackend
    void theFirstUnreadableFileCancelsTheRestAndIsNamed(Backend backend) throws IOException {
        for (char name = 'a'; name <= 'z'; name++) Files.createFile(directory.resolve(String.valueOf(name)));
        var endless = new ConcurrentLinkedQueue<Pipe>();
        var opened = new Semaphore(0);
        HashPipeline.Opener opener = file -> {
            if (file.endsWith("c")) {
                opened.acquireUninterruptibly(2);
                throw new AccessDeniedException(file.toString());
            }
            Pipe pipe = Pipe.open();
            endless.add(pipe);
            opened.release();
            return pipe.source();
        };

        assertThatThrownBy(() -> hash(backend, opener, NOWHERE))
                .isInstanceOf(ExampleFailure.class)
                .hasMessage("hash: " + directory + "/c: Permission denied")
                .hasNoSuppressedExceptions();

        assertThat(endless).as("three hashers open three files").hasSize(2);
        for (Pipe pipe : endless) {
            assertThat(pipe.source().isOpen()).isFalse();
            pipe.sink().close();
        }
    }

    @Test
    void aClosedOutputStopsThePipeline() throws IOException {
        Files.createFile(directory.resolve("a"));
        var closed = new PrintStream(new ByteArrayOutputStream());
        closed.close();

        assertThatThrownBy(() -> hash(Backend.VIRTUAL, FileChannel::open, closed))
                .hasMessage("hash: cannot write to standard output");
    }

    @Test
    void progressIsShownWhileAFileIsStillBeingRead() throws Exception {
        Files.createFile(directory.resolve("slow"));
        Pipe pipe = Pipe.open();
        var shown = new ByteArrayOutputStream() {
            @Override
            public void flush() throws IOException {
                pipe.sink().close(); // the file ends only once there has been progress
            }
        };

        var pipeline = new HashPipeline(1, _ -> pipe.source(), NOWHERE, new PrintStream(shown, true));
        Runs.run(Backend.VIRTUAL, () -> pipeline.hashAll(FileEntry.root(directory.toString())));

        assertThat(shown.toString(ISO_8859_1)).startsWith("hashing: 0 files").endsWith("hashed 1 files, 0 bytes\n");
    }

    private void hash(Backend backend, HashPipeline.Opener opener, PrintStream out) throws ExampleFailure {
        Runs.run(
                backend, () -> new HashPipeline(3, opener, out, NOWHERE).hashAll(FileEntry.root(directory.toString())));
    }
}
