package dev.weft.examples.hash;

import static dev.weft.Weft.blocking;
import static dev.weft.chan.Select.select;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.weft.chan.Chan;
import dev.weft.chan.ReceiveChan;
import dev.weft.chan.Signal;
import dev.weft.chan.Ticker;
import dev.weft.examples.ExampleFailure;
import dev.weft.scope.Group;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One task walks the tree, several hash, and one prints in the order of the walk. Both channels are bounded, so the walk
 * never runs far ahead. All are in one Group, so the first failure cancels the rest.
 *
 * <p>File I/O would stall every task on the carrier, so it goes through {@code blocking}, which also spreads the hashing
 * over the cores.
 */
final class HashPipeline {
    private static final int LOOK_AHEAD = 1024;
    private static final Duration PROGRESS_PERIOD = Duration.ofMillis(500);

    interface Opener {
        ReadableByteChannel open(Path file) throws IOException;
    }

    private interface FileWork<T> {
        T call() throws IOException;
    }

    private record Job(FileEntry file, Chan<byte[]> line) {}

    private final int hashers;
    private final Opener opener;
    private final PrintStream out;
    private final PrintStream progress;
    private final Chan<Job> toHash = Chan.<Job>unbuffered().named("to hash");
    private final Chan<Job> toPrint = Chan.<Job>buffered(LOOK_AHEAD).named("to print");
    private final Signal printed = new Signal().named("printed");
    private final AtomicLong files = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();

    HashPipeline(int hashers, Opener opener, PrintStream out, PrintStream progress) {
        this.hashers = hashers;
        this.opener = opener;
        this.out = out;
        this.progress = progress;
    }

    void hashAll(FileEntry root) throws ExampleFailure {
        Group.<ExampleFailure>run(group -> {
            for (int i = 0; i < hashers; i++) group.go("hasher-" + i, () -> hashEach(toHash));
            group.go("printer", this::printInOrder);
            group.go("progress", this::showProgress);
            walk(root);
            toHash.close();
            toPrint.close();
        });
        progress.println("hashed " + totals());
    }

    private void walk(FileEntry entry, LinkOption... links) throws ExampleFailure {
        var kind = offCarrier(entry, () -> Files.readAttributes(entry.path(), BasicFileAttributes.class, links));
        if (kind.isDirectory()) {
            for (FileEntry child : offCarrier(entry, () -> children(entry))) walk(child, NOFOLLOW_LINKS);
        } else if (kind.isRegularFile()) {
            var job = new Job(entry, Chan.buffered(1));
            toPrint.send(job);
            toHash.send(job);
        }
    }

    private static List<FileEntry> children(FileEntry directory) throws IOException {
        try (var paths = Files.list(directory.path())) {
            return paths.sorted().map(directory::child).toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getCause().getMessage(), e);
        }
    }

    private void hashEach(ReceiveChan<Job> jobs) throws ExampleFailure {
        var buffer = ByteBuffer.allocate(64 * 1024);
        for (Job job : jobs) {
            String digest = offCarrier(job.file(), () -> digest(job.file().path(), buffer));
            files.incrementAndGet();
            job.line().send(job.file().checksumLine(digest));
        }
    }

    private String digest(Path file, ByteBuffer buffer) throws IOException {
        try (var channel = opener.open(file)) {
            var sha256 = MessageDigest.getInstance("SHA-256");
            while (channel.read(buffer.clear()) >= 0) {
                bytes.addAndGet(buffer.position());
                sha256.update(buffer.flip());
            }
            return HexFormat.of().formatHex(sha256.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    private void printInOrder() throws ExampleFailure {
        for (Job job : toPrint) {
            byte[] line = job.line().receive();
            blocking(() -> out.writeBytes(line));
            if (out.checkError()) throw new ExampleFailure("hash: cannot write to standard output");
        }
        printed.fire();
    }

    private void showProgress() {
        var ticker = Ticker.every(PROGRESS_PERIOD);
        while (select(printed.awaiting(), ticker.receiving()) == 1) progress.println("hashing: " + totals());
    }

    private String totals() {
        return files.get() + " files, " + bytes.get() + " bytes";
    }

    private static <T> T offCarrier(FileEntry entry, FileWork<T> work) throws ExampleFailure {
        try {
            return blocking(work::call);
        } catch (ClosedByInterruptException e) {
            throw new CancellationException("stopped reading " + entry.path()); // not this file's fault
        } catch (IOException e) {
            throw entry.unreadable(e);
        }
    }
}
