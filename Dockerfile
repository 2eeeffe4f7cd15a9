# Untested: no Docker engine was at hand where this was written. See docs/deploying.md.
FROM node:24-trixie-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --ignore-scripts --pack-destination /tmp
WORKDIR /opt/needs-you
RUN echo '{}' > package.json && npm install --ignore-scripts --no-audit --no-fund /tmp/needs-you-*.tgz

FROM node:24-trixie-slim
# The sandbox needs bubblewrap, and Perl for its network.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git git-lfs perl tini \
  && rm -rf /var/lib/apt/lists/*

# The agents to install, as npm packages with spaces between them. `needs-you doctor` names them.
ARG AGENTS=""
RUN [ -z "$AGENTS" ] || npm install --global $AGENTS

COPY --from=build /opt/needs-you /opt/needs-you
RUN ln -s /opt/needs-you/node_modules/.bin/needs-you /usr/local/bin/ \
  && install -d -o node -g node /project

# The data folder is /home/node/.needs-you, and the agents keep their sign-ins beside it.
USER node
VOLUME /home/node
WORKDIR /project
EXPOSE 4747

# The sandbox makes user namespaces and mounts /proc, which Docker forbids by default. Run the container with
#   --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
ENTRYPOINT ["tini", "--", "needs-you"]
CMD ["serve", "--host", "0.0.0.0"]
