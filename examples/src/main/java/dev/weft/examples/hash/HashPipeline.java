package dev.weft.examples.hash;

import static dev.weft.Weft.blocking;
import static dev.weft.chan.Select.select;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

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
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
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

    private record Found(FileEntry entry, BasicFileAttributes kind) {}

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
            walk(blocking(() -> examine(root)));
            toHash.close();
            toPrint.close();
        });
        progress.println("hashed " + totals());
    }

    private void walk(Found found) throws ExampleFailure {
        if (found.kind().isDirectory()) {
            for (Found child : blocking(() -> children(found.entry()))) walk(child);
        } else if (found.kind().isRegularFile()) {
            var job = new Job(found.entry(), Chan.buffered(1));
            toPrint.send(job);
            toHash.send(job);
        }
    }

    private static List<Found> children(FileEntry directory) throws ExampleFailure {
        try (var paths = Files.list(directory.path())) {
            var children = new ArrayList<Found>();
            for (Path path : paths.sorted().toList()) children.add(examine(directory.child(path), NOFOLLOW_LINKS));
            return children;
        } catch (IOException e) {
            throw directory.unreadable(e);
        } catch (UncheckedIOException e) {
            throw directory.unreadable(requireNonNull(e.getCause()));
        }
    }

    private static Found examine(FileEntry entry, LinkOption... links) throws ExampleFailure {
        try {
            return new Found(entry, Files.readAttributes(entry.path(), BasicFileAttributes.class, links));
        } catch (IOException e) {
            throw entry.unreadable(e);
        }
    }

    private void hashEach(ReceiveChan<Job> jobs) throws ExampleFailure {
        var buffer = ByteBuffer.allocate(64 * 1024);
        for (Job job : jobs) {
            String digest = digest(job.file(), buffer);
            files.incrementAndGet();
            job.line().send(job.file().checksumLine(digest));
        }
    }

    private String digest(FileEntry file, ByteBuffer buffer) throws ExampleFailure {
        try (var channel = blocking(() -> opener.open(file.path()))) {
            var sha256 = MessageDigest.getInstance("SHA-256");
            // A file can be huge, or a read can hang, so a cancellation ends the reading by closing the channel.
            blocking(() -> feed(sha256, channel, buffer), channel::close);
            return HexFormat.of().formatHex(sha256.digest());
        } catch (IOException e) {
            throw file.unreadable(e);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    private void feed(MessageDigest digest, ReadableByteChannel channel, ByteBuffer buffer) throws IOException {
        while (channel.read(buffer.clear()) >= 0) {
            bytes.addAndGet(buffer.position());
            digest.update(buffer.flip());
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
}
