package dev.weft.hazards;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.chan.Signal;
import dev.weft.chan.Timer;
import dev.weft.scope.Context;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.WeftLog;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A container deploys an application that brings Weft along, and undeploys it. Nothing may keep its class loader. */
class RedeployTest {
    @Test
    void theLoaderIsCollectedThoughTheHostsThreadAndLoggerLiveOn(@TempDir Path directory) {
        var result = ForkedJvm.of(Container.class)
                .withWeftFlags()
                .directory(directory)
                .run();

        assertThat(result.stdout().lines()).as(result.stderr()).containsExactly("undeployed", "collected");
    }

    /** For the loader's sake a thread holds its state in Weft only weakly. */
    @Test
    void aCollectionDoesNotMakeAHostsThreadForgetItsContext() {
        try (var context = Context.background().withTimeout(ofHours(1))) {
            assertThatThrownBy(() -> context.run(() -> {
                        System.gc();
                        context.cancel();
                        System.gc();
                        Weft.sleep(ofHours(1));
                    }))
                    .hasMessageContaining("cancel");
        }
    }

    /** Has its own copy of Weft and of the application, and shares the logging libraries with the container. */
    private static final class Deployment extends URLClassLoader {
        Deployment(URL[] classPath) {
            super(classPath);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            boolean shared = !name.startsWith("dev.weft.") || name.startsWith(WeftLog.class.getName());
            if (shared) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    static final class Container {
        public static void main(String[] args) throws Exception {
            WeakReference<ClassLoader> loader = deployAndUndeploy();
            System.out.println("undeployed");
            // Weft's service threads end after some idle seconds.
            for (int looks = 0; looks < 80 && !loader.refersTo(null); looks++) {
                Thread.sleep(250);
                System.gc();
            }
            System.out.println(
                    loader.refersTo(null)
                            ? "collected"
                            : "kept, with " + Thread.getAllStackTraces().keySet());
        }

        private static WeakReference<ClassLoader> deployAndUndeploy() throws Exception {
            List<URL> classPath = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
            org.slf4j.LoggerFactory.getLogger("container").debug("deploying");
            Thread host = Thread.currentThread();
            ClassLoader own = host.getContextClassLoader();
            try (var deployment = new Deployment(classPath.toArray(URL[]::new))) {
                host.setContextClassLoader(deployment);
                Class<?> application = deployment.loadClass(Application.class.getName());
                ((Callable<?>) application.getConstructor().newInstance()).call();
                return new WeakReference<>(deployment);
            } finally {
                host.setContextClassLoader(own);
            }
        }
    }

    public static final class Application implements Callable<Boolean> {
        @Override
        public Boolean call() throws Exception {
            usePrimitives();
            for (Backend backend : Backend.values()) {
                Scheduler.builder()
                        .backend(backend)
                        .trace(Path.of("trace.json"))
                        .run(() -> {
                            Signal.onShutdown();
                            usePrimitives();
                        });
            }
            try (var log = new WeftLog();
                    var scheduler =
                            Scheduler.builder().stallThreshold(ofMillis(100)).start()) {
                var stalled = scheduler.submit(() -> {
                    Weft.go(() -> {});
                    while (log.containing("stall").isEmpty()) Thread.onSpinWait();
                    return true;
                });
                readBeans();
                return Weft.await(stalled);
            }
        }

        private static void usePrimitives() throws Exception {
            var words = Chan.<String>buffered(1);
            try (var _ = new Mutex().hold();
                    var _ = new RWMutex().holdRead();
                    var context = Context.background().withTimeout(ofHours(1))) {
                context.run(() -> words.send(Weft.blocking(() -> "blocked")));
                Select.selectWithin(
                        ofHours(1), words.receiving(), Timer.after(ofHours(1)).receiving());
            }
            Timer.after(ofMillis(1)).receive();
            try (var brief = Context.background().withTimeout(ofMillis(1))) {
                brief.await();
            }
            Weft.sleep(ofMillis(1));
        }

        private static void readBeans() throws JMException {
            var server = ManagementFactory.getPlatformMBeanServer();
            ObjectName bean = server.queryNames(new ObjectName("dev.weft:*"), null)
                    .iterator()
                    .next();
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(bean).getAttributes()) {
                server.getAttribute(bean, attribute.getName());
            }
        }
    }
}
