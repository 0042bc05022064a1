FROM golang:1.24 AS build
COPY . /src
RUN cd /src && CGO_ENABLED=0 go build -o /controller .

FROM scratch
COPY --from=build /controller /controller
USER 65532
ENTRYPOINT ["/controller"]
